#!/usr/bin/env python3
"""Time the exact hinge and quantile losses beside their fastest peers, to a gap of 1e-6.

    kinks.py ADMMHOST DATA_FOLDER [svm] [quantile] [graph]

svm is a9a and reuters beside LinearSVC and SVC, quantile is l1 quantile regression on a generated
10,000 x 50 beside QuantileRegressor, and graph is scripts/graph-guided-svm on a9a beside CVXPY.
Everything runs on one thread. A peer's tolerance is tightened until its objective is within the gap of
admmhost's at 1e-9, and a fit is cut off once it cannot be the fastest. LinearSVC penalises its intercept,
so it gets several values of intercept_scaling; with no intercept the two problems are the same.
"""

from __future__ import annotations

import json
import math
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cvxpy as cp
import numpy as np
import peers
from peers import Array
from scipy import sparse
from sklearn import datasets, linear_model, svm

GAP, TIGHTEST, CAP = 1e-6, 1e-7, 30.0
SCRIPT = Path(__file__).resolve().parent.parent / "scripts" / "graph-guided-svm" / "main.go"
Solve = Callable[[float], Array]


@dataclass(frozen=True)
class Problem:
    """Its variable is the weights, and then the intercept. tau is None for the hinge."""

    x: Any
    y: Array
    settings: dict[str, object]
    penalty: Callable[[Array], float]
    tau: float | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.x.shape[1] + 1,)

    def objective(self, w: Array) -> float:
        z = self.x @ w[:-1] + w[-1]
        r = self.y - z
        losses = np.maximum(0, 1 - self.y * z) if self.tau is None else np.maximum(self.tau * r, (self.tau - 1) * r)
        return float(losses.mean() + self.penalty(w[:-1]))


def ours(binary: str, p: Problem) -> tuple[float, float]:
    """The best time of five at the default tolerance, and the optimum."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/y.npy", p.y)
        if sparse.issparse(p.x):
            sparse.save_npz(f"{folder}/x.npz", p.x, compressed=False)
        else:
            np.savez(f"{folder}/x.npz", X=p.x)
        settings = p.settings | {"data.train": f"{folder}/x.npz", "data.labels": f"{folder}/y.npy", "solver.threads": 1}
        command = [binary, "run", "--json", "--quiet", f"--out={folder}/out", *(f"--set={k}={v}" for k, v in settings.items())]

        def run(*flags: str) -> tuple[float, float]:
            result = json.loads(subprocess.check_output([*command, *flags]))
            w = np.append(np.load(f"{folder}/out/weights.npy"), result.get("intercept") or 0)
            return result["solve_seconds"], p.objective(w)

        best, (seconds, value) = run("--set=solver.tol=1e-9")[1], min(run() for _ in range(5))
    if value > best * (1 + GAP):
        sys.exit(f"admmhost stopped at {value}, and the optimum is {best}")
    return seconds, best


def first_within(p: Problem, solve: Solve, loosest: float, best: float, cap: float) -> float:
    """The time of the first fit within the gap, or infinity."""
    peer: peers.Peer[Problem] = peers.Peer(lambda _: True, lambda _: peers.timed(solve), loosest)
    with suppress(TimeoutError), closing(peers.sweep(peer, p, best, 1, cap)) as fits:
        for run in fits:
            if run.gap < -GAP:
                sys.exit(f"a peer found {run.objective}, below admmhost's {best}")
            if run.gap <= GAP:
                return run.wall_seconds
            if run.tolerance <= TIGHTEST:
                break
    return math.inf


def compare(binary: str, name: str, p: Problem, rivals: dict[str, Solve], loosest: float, cap: float) -> None:
    mine, best = ours(binary, p)
    fastest, seconds = "no peer within", cap
    for rival, solve in rivals.items():
        if (own := first_within(p, solve, loosest, best, min(cap, 1.5 * seconds + 0.1))) < seconds:
            fastest, seconds = rival, own
    print(f"{name:38} admmhost {mine:7.4f} s  {fastest:22} {seconds:8.4f} s  {seconds / mine:6.1f}x", flush=True)


def fitted(model: Any, p: Problem) -> Array:
    w = model.fit(p.x, p.y).coef_
    return np.append(w.toarray() if sparse.issparse(w) else w, model.intercept_)


def read(path: Path) -> tuple[Any, Array]:
    x, y = datasets.load_svmlight_file(path)
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    return x, y


def one_svm(binary: str, name: str, x: Any, y: Array, c: float, intercept: bool) -> None:
    l2 = 1 / (c * len(y))
    settings = {"objective.plugin": "lasso", "params.loss": "hinge", "params.mu": 0, "params.l2": l2}
    p = Problem(x, y, settings | {"data.intercept": str(intercept).lower()}, lambda w: l2 / 2 * float(w @ w))

    def liblinear(scaling: float) -> Solve:
        options = {"fit_intercept": intercept, "intercept_scaling": scaling, "max_iter": 10**7, "random_state": 0}
        return lambda tol: fitted(svm.LinearSVC(loss="hinge", C=c, tol=tol, **options), p)

    rivals = {"LinearSVC": liblinear(1)}
    if intercept:
        rivals = {f"LinearSVC, scaling {s}": liblinear(s) for s in (10, 1)}
        rivals["SVC"] = lambda tol: fitted(svm.SVC(kernel="linear", C=c, tol=tol), p)
    compare(binary, f"{name}, C = {c}, {'an' if intercept else 'no'} intercept", p, rivals, 1e-2, 1.5)


def svms(binary: str, root: Path) -> None:
    for name in ("a9a", "reuters.tr"):
        x, y = read(root / f"{name}.gz")
        for c in (1, 0.1):
            for intercept in (True, False):
                one_svm(binary, name, x, y, c, intercept)


def quantile(binary: str, _: Path) -> None:
    tau, mu, random = 0.9, 0.01, np.random.default_rng(0)
    x = random.normal(size=(10_000, 50))
    y = x[:, :10] @ random.normal(size=10) + random.standard_t(3, size=len(x))
    settings: dict[str, object] = {"objective.plugin": "lasso", "params.loss": f"quantile({tau})", "params.mu": mu}
    p = Problem(x, y, settings, lambda w: mu * float(np.abs(w).sum()), tau)

    def highs(solver: str) -> Solve:
        return lambda _: fitted(linear_model.QuantileRegressor(quantile=tau, alpha=mu, solver=solver), p)

    compare(binary, "quantile(0.9), 10,000 x 50", p, {s: highs(s) for s in ("highs-ipm", "highs")}, TIGHTEST, CAP)


def graph(binary: str, root: Path) -> None:
    (x, y), gamma, nu = read(root / "a9a.gz"), 1e-3, 1e-3
    edges, eye = np.loadtxt(root / "a9a.edges", dtype=int, usecols=(0, 1)) - 1, sparse.identity(x.shape[1], format="csr")
    differences = eye[edges[:, 0]] - eye[edges[:, 1]]
    settings = {"objective.script": SCRIPT, "params.gamma": gamma, "params.nu": nu, "params.graph": root / "a9a.edges"}
    p = Problem(x, y, settings, lambda w: gamma / 2 * float(w @ w) + nu * float(np.abs(differences @ w).sum()))

    def clarabel(tol: float) -> Array:
        w, b = cp.Variable(x.shape[1]), cp.Variable()
        penalty = gamma / 2 * cp.sum_squares(w) + nu * cp.norm1(differences @ w)
        total = cp.sum(cp.pos(1 - cp.multiply(y, x @ w + b))) + len(y) * penalty
        cp.Problem(cp.Minimize(total)).solve("CLARABEL", tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol)
        return np.append(np.asarray(w.value), np.asarray(b.value))

    compare(binary, "graph-guided SVM, a9a", p, {"cvxpy-clarabel": clarabel}, GAP, CAP)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    peers.use_threads(1)
    cases = {"svm": svms, "quantile": quantile, "graph": graph}
    for case in sys.argv[3:] or cases:
        cases[case](sys.argv[1], Path(sys.argv[2]).resolve())
