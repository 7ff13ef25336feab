"""Python's arguments as the keys of the host's configuration, which the host checks."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from admmhost._atoms import Problem
from admmhost._wire import Json

Objective: TypeAlias = "str | os.PathLike[str] | Problem"
Seed: TypeAlias = "int | np.random.RandomState | None"

KEYS = {
    "fit_intercept": "data.intercept",
    "standardize": "data.standardize",
    "missing": "data.missing",
    "solver": "solver.name",
    "tol": "solver.tol",
    "max_passes": "solver.max_passes",
    "max_time": "solver.max_time",
    "threads": "solver.threads",
    "random_state": "solver.seed",
}
"""The arguments that the estimators and solve share."""


def objective(named: Objective) -> Json:
    return {"problem": named} if isinstance(named, Problem) else {"objective": os.fspath(named)}


def merge(arguments: Mapping[str, Any], params: Mapping[str, Any] | None, settings: Mapping[str, Any] | None) -> Json:
    """Gives every key that is set. An argument that is None is not.

    Args:
        arguments: Values by their name in KEYS, or by their key.
        params: The objective's.
        settings: Any other keys, dotted or in sections.
    """
    merged: Json = {}
    keyed = [(KEYS.get(name, name), value) for name, value in arguments.items()]
    for key, value in (*keyed, *_flatten({"params": params or {}}), *_flatten(settings or {})):
        if value is None:
            continue
        if key in merged:
            raise ValueError(f"{key} is given twice: as {merged[key]} and as {value}")
        merged[key] = _spell(value)
    return merged


def _flatten(settings: Mapping[str, Any]) -> Iterable[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping) and "." not in key:
            yield from ((f"{key}.{name}", item) for name, item in value.items())
        else:
            yield key, value


def _spell(value: Any) -> Any:
    """A value as a config file would have it, with every scalar as text."""
    if isinstance(value, np.random.RandomState):
        return str(value.randint(np.iinfo(np.int32).max))
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(name): _spell(item) for name, item in value.items()}
    if isinstance(value, Iterable):
        return [_spell(item) for item in value]
    return str(value).lower() if isinstance(value, bool) else str(value)
