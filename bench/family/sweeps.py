"""Sweeps a peer's tolerance, with the worker process of peers.py."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import peers
from peers import Array, Fit

from family import python_peers, r_peers
from family.problem import Problem

GAP = 1e-6

LOGISTIC_SOLVERS = ("liblinear", "saga", "lbfgs", "newton-cg", "newton-cholesky")
IN_PYTHON: dict[str, Callable[[Problem], Fit]] = {
    "sklearn-cd": partial(python_peers.sklearn_cd, gram=False),
    "sklearn-cd-gram": partial(python_peers.sklearn_cd, gram=True),
    "glum": python_peers.glum,
    "scipy-lbfgsb": python_peers.lbfgsb,
    "scipy-fista": python_peers.fista,
    "cvxpy-clarabel": python_peers.clarabel,
    **{f"sklearn-{solver}": partial(python_peers.sklearn_logistic, solver=solver) for solver in LOGISTIC_SOLVERS},
}
IN_R = {
    "glmnet": ("glmnet", 1),
    "glmnet-path": ("glmnet", 20),
    "gglasso": ("gglasso", 1),
    "gglasso-path": ("gglasso", 20),
}
NAMES = [*IN_PYTHON, *IN_R]


def gaps(objectives: Array, optima: Array) -> Array:
    return np.asarray((objectives - optima) / np.abs(optima))


@dataclass(frozen=True)
class Judge:
    """Gives peers.sweep one number for a whole path, with an optimum of 1: that plus a summary of the gaps."""

    problem: Problem
    optima: Array
    summary: Callable[[Array], float]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.problem.shape

    def objective(self, w: Array) -> float:
        return 1 + float(self.summary(gaps(self.problem.objectives(w), self.optima)))


@dataclass(frozen=True)
class Sweeper:
    problem: Problem
    optima: Array
    threads: int
    cap: float

    @contextmanager
    def sweep(self, name: str, loosest: float, summary: Callable[[Array], float]) -> Iterator[Iterator[peers.Run]]:
        with tempfile.TemporaryDirectory() as folder:

            def prepare(judge: Judge) -> Fit:
                if name in IN_R:
                    return r_peers.start(judge.problem, Path(folder), *IN_R[name])
                return IN_PYTHON[name](judge.problem)

            peer, judge = peers.Peer(lambda _: True, prepare, loosest), Judge(self.problem, self.optima, summary)
            with closing(peers.sweep(peer, judge, 1, self.threads, self.cap)) as runs:
                yield runs

    def seconds(self, name: str, loosest: float) -> float:
        """The time of the peer's first fit that is within the gap at every strength."""
        with self.sweep(name, loosest, np.max) as runs:
            for run in runs:
                if run.gap <= GAP:
                    return run.wall_seconds
        raise RuntimeError("no tolerance reached the gap")

    def confirm(self, name: str) -> None:
        """Refuses optima that the peer beats at a tight tolerance."""
        tight = 1e-13 if name in IN_R or name == "scipy-lbfgsb" else 1e-10
        with self.sweep(name, tight, np.min) as runs:
            if (gap := next(runs).gap) < -GAP / 10:
                raise RuntimeError(f"{name} is {-gap:.1e} below admmhost's optimum")
