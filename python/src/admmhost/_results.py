"""What a solve and a path give."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from admmhost import _wording
from admmhost._model import Model, squeeze
from admmhost._wire import Floats, Json

_SOLVED = ("converged", "completed")  # the second is a whole budget that tol=0 asked for


def _number(value: float | None, otherwise: float = math.nan) -> float:
    """JSON has null for a number that is not finite."""
    return otherwise if value is None else float(value)


def column(points: Iterable[Json], name: str, otherwise: float = math.nan) -> Floats:
    return np.array([_number(point[name], otherwise) for point in points])


@dataclass(frozen=True, eq=False)
class Result:
    """The best point of a solve, and how it was reached. It prints as the command line's summary."""

    weights: Floats
    """A vector for one output, and otherwise a matrix with a column for each. A signal has the shape of y."""
    intercept: float | Floats
    status: str
    """converged, or why the solve ended: max_passes, max_time, infeasible, unbounded, ill_conditioned and so on."""
    objective: float
    gap: float
    """(objective - optimum) / |objective|, or inf if it is not known."""
    gap_is_bound: bool
    """Whether the gap is proven, and not an estimate."""
    violation: float
    """That of the constraints."""
    solver: str
    passes: float
    seconds: float
    """The host's time between having the data and having the answer."""
    notes: list[str]
    trace: dict[str, Floats] = field(repr=False)
    """The epoch, passes, seconds, objective, violation, gap and nonzeros after each epoch."""
    model: Model = field(repr=False)
    summary: Json = field(repr=False)
    """What admmhost run --json prints, which includes any rank, pieces or knots."""
    _text: str = field(repr=False)

    @property
    def converged(self) -> bool:
        return self.status == "converged"

    def __str__(self) -> str:
        return self._text


def result(reply: Json, wording: _wording.Wording, stacklevel: int) -> Result:
    """Reads a solve's reply, and warns if it stopped short. The stacklevel is as for the caller."""
    summary, model = reply["summary"], Model(**reply["model"])
    gap = _number(summary.get("gap_bound", summary.get("gap_estimate")), math.inf)
    if summary["status"] not in _SOLVED:
        message = f"the solve ended as {wording.of(reply['outcome'])}" + (
            f" (the relative gap is {gap:.1e})" if math.isfinite(gap) else ""
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel + 1)
    intercept = model.intercept
    return Result(
        weights=squeeze(model.weights),
        intercept=float(intercept[0]) if len(intercept) == 1 else intercept,
        status=summary["status"],
        objective=_number(summary["objective"]),
        gap=gap,
        gap_is_bound="gap_bound" in summary,
        violation=_number(summary["violation"]),
        solver=summary["solver"],
        passes=_number(summary["passes"]),
        seconds=summary["solve_seconds"],
        notes=[wording.of(note) for note in summary.get("notes", [])],
        trace=dict(zip(reply["trace_columns"], reply["trace"].T, strict=True)),
        model=model,
        summary=summary,
        _text=reply["text"],
    )


def warn_of_unsolved(study: Json, stacklevel: int) -> None:
    """Warns if any fit of a path or a cross-validation stopped short."""
    if unsolved := {status: count for status, count in study["fits"].items() if status not in _SOLVED}:
        endings = ", ".join(f"{count} as {status}" for status, count in unsolved.items())
        message = f"of {sum(study['fits'].values())} fits, some stopped short of tol: {endings}"
        warnings.warn(message, ConvergenceWarning, stacklevel=stacklevel + 1)


@dataclass(frozen=True, eq=False)
class Path:
    """The solutions for a falling series of values of one parameter. Every array has a row a value."""

    param: str
    values: Floats
    intercepts: Floats
    statuses: list[str]
    objectives: Floats
    gaps: Floats
    gap_is_bound: NDArray[np.bool_]
    violations: Floats
    seconds: float
    notes: list[str]
    sparse_weights: Any = field(repr=False)
    """A SciPy matrix whose rows are the weights, flattened. For very many features it spares making weights."""
    _first: Model = field(repr=False)
    _shape: tuple[int, ...] = field(repr=False)
    _text: str = field(repr=False)

    @cached_property
    def weights(self) -> Floats:
        """Each solution, in the shape of Result.weights."""
        return np.asarray(self.sparse_weights.toarray()).reshape(-1, *self._shape)

    @property
    def feature_names(self) -> list[str] | None:
        """As Model.feature_names."""
        return self._first.feature_names

    def model(self, i: int) -> Model:
        """The model at values[i], to predict with or save."""
        header = {
            **self._first.header,
            "status": self.statuses[i],
            "intercept": np.atleast_1d(self.intercepts[i]).tolist(),
        }
        weights = self.sparse_weights[[i]].toarray().reshape(self._first.weights.shape)
        return replace(self._first, header=header, weights=weights)

    def __str__(self) -> str:
        return self._text


def path(reply: Json, stacklevel: int) -> Path:
    study, stored, first = reply["study"], reply["weights"], Model(**reply["model"])
    points = study["points"]
    warn_of_unsolved(study, stacklevel + 1)
    return Path(
        param=study["params"][0]["name"],
        values=column(points, "value"),
        intercepts=squeeze(np.array([point["intercept"] for point in points], np.float64)),
        statuses=[point["status"] for point in points],
        objectives=column(points, "objective"),
        gaps=column(points, "gap", math.inf),
        gap_is_bound=np.array([point["gap_is_bound"] for point in points]),
        violations=column(points, "violation"),
        seconds=study["solve_seconds"],
        notes=[_wording.OF_FUNCTIONS.of(note) for note in study.get("notes", [])],
        sparse_weights=sparse.csr_array((stored["data"], stored["indices"], stored["indptr"]), tuple(stored["shape"])),
        _first=first,
        _shape=squeeze(first.weights).shape,
        _text=reply["text"],
    )
