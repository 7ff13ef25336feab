"""solve and path."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from admmhost import _data, _host, _params, _results, _settings, _wording
from admmhost._atoms import Problem, Term
from admmhost._data import Features
from admmhost._model import Model
from admmhost._results import Path, Result
from admmhost._settings import Objective, Seed
from admmhost._wire import Json


def solve(
    X: Features | None,
    y: ArrayLike | None,
    *terms: Term,
    objective: Objective | None = None,
    params: Mapping[str, Any] | None = None,
    shape: int | tuple[int, ...] | None = None,
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    tasks: ArrayLike | None = None,
    start: Result | Model | None = None,
    fit_intercept: bool | None = None,
    standardize: bool | None = None,
    missing: str | None = None,
    solver: str | None = None,
    tol: float | None = None,
    max_passes: float | None = None,
    max_time: float | None = None,
    threads: int | None = None,
    random_state: Seed = None,
    settings: Mapping[str, Any] | None = None,
    verbose: bool = False,
) -> Result:
    """Minimises the mean loss of a linear model, plus penalties and constraints on its weights.

    A setting that is None keeps the host's default.

    Args:
        X: The features: an array, a SciPy sparse matrix or a pandas frame. With None, y is a signal to denoise.
        y: Numbers or labels, one a row, or several numbers a row. In a signal, NaN is unobserved.
        terms: At most one loss, and any penalties and constraints. Without a loss, X and y are None.
        objective: In place of terms: a bundled objective's name, the path of a Go script or a plugin, or a Problem.
        params: Values for the objective's parameters, or for the Params in the terms.
        shape: That of the weights, where there is no loss.
        sample_weight: The rows' weights.
        offset: A number for each row, which is added to its margins.
        tasks: A label for each row, which gives each task an output of its own.
        start: An earlier solution to start from.
        fit_intercept: Whether there is an unpenalised intercept, as there is by default.
        standardize: Whether the penalties see columns of unit variance. The weights are in the data's units either way.
        missing: What a NaN in X does: "refuse" by default, "drop" its row, or take the column's "mean".
        solver: A method's name. The default is "auto".
        tol: The relative gap and constraint violation to reach. The default is 1e-6.
        max_passes: The most passes over the data.
        max_time: The most seconds to solve for.
        threads: The most threads. The default is one a core.
        random_state: The solver's seed, which is 0 by default.
        settings: Any other keys of the configuration, such as {"solver.beta": 0.1}.
        verbose: Whether to show progress, and what a script prints, on standard error.

    Raises:
        ValueError: The data, the problem or a setting is wrong.
        HostError: The objective or the host failed.

    Warns:
        ConvergenceWarning: The solve stopped short.
    """
    arguments = {name: value for name, value in locals().items() if name in _settings.KEYS}
    request = _request(X, y, terms, objective, shape, arguments, params, settings)
    request["data"] |= _data.rows(sample_weight, offset, tasks)
    model = start.model if isinstance(start, Result) else start
    reply = _host.ask("solve", **request, model=model, verbose=bool(verbose))
    result = _results.result(reply, _wording.OF_FUNCTIONS, stacklevel=2)
    return replace(result, weights=result.weights.reshape(_answer_shape(X, y, result.weights.shape)))


def path(
    X: Features | None,
    y: ArrayLike | None,
    *terms: Term,
    values: ArrayLike | None = None,
    count: int | None = None,
    ratio: float | None = None,
    param: str | None = None,
    objective: Objective | None = None,
    params: Mapping[str, Any] | None = None,
    shape: int | tuple[int, ...] | None = None,
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    tasks: ArrayLike | None = None,
    fit_intercept: bool | None = None,
    standardize: bool | None = None,
    missing: str | None = None,
    solver: str | None = None,
    tol: float | None = None,
    max_passes: float | None = None,
    max_time: float | None = None,
    threads: int | None = None,
    random_state: Seed = None,
    settings: Mapping[str, Any] | None = None,
    verbose: bool = False,
) -> Path:
    """Solves for a falling series of values of one parameter, each from the solution before.

    The parameter is a Param in the terms. If they have none, it is a factor on every penalty. The other arguments are
    those of solve.

    Args:
        values: The values themselves. By default they start from the least that makes the penalty vanish.
        count: How many values there are, 100 by default.
        ratio: The last value over the first.
        param: The parameter's name, where there are several.
    """
    arguments = {name: value for name, value in locals().items() if name in _settings.KEYS}
    arguments |= {"path.values": values, "path.count": count, "path.ratio": ratio, "path.param": param}
    request = _request(X, y, terms, objective, shape, arguments, params, settings)
    request["data"] |= _data.rows(sample_weight, offset, tasks)
    followed = _results.path(_host.ask("path", **request, verbose=bool(verbose)), stacklevel=2)
    return replace(followed, _shape=_answer_shape(X, y, followed._shape))


def _request(
    X: Features | None,
    y: ArrayLike | None,
    terms: tuple[Term, ...],
    objective: Objective | None,
    shape: int | tuple[int, ...] | None,
    arguments: Json,
    params: Mapping[str, Any] | None,
    settings: Mapping[str, Any] | None,
) -> Json:
    if objective is None:
        objective = Problem(*terms, shape=shape)
    elif terms or shape is not None:
        raise ValueError("give terms and their shape, or an objective, but not both")
    data = {} if y is None else _data.targets(y)
    if X is not None:
        data |= _data.features(X)
        _data.refuse_numbers_as_text(X, data)
    elif "y" in data and ((signal := data["y"].source).ndim > 1 or np.isnan(signal).any()):
        # A colour picture has a row a pixel, and a column a channel.
        matrix = signal.reshape(-1, signal.shape[-1] if signal.ndim > 1 else 1)
        data, arguments["data.matrix"] = _data.features(matrix), True
    merged = _settings.merge(arguments, _params.spell(params, X), settings)
    return {**_settings.objective(objective), "data": data, "settings": merged}


def _answer_shape(X: Features | None, y: ArrayLike | None, shape: tuple[int, ...]) -> tuple[int, ...]:
    """A picture's weights have a row a pixel in the host."""
    if X is None and y is not None and np.size(y) == math.prod(shape):
        return np.shape(y)
    return shape
