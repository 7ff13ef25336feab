"""The params that say something of single columns, as the host's lists. The host names an unnamed column from 1."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from admmhost._data import Features, is_frame
from admmhost._wire import Json


def spell(params: Mapping[str, Any] | None, X: Features) -> Json:
    spelt = dict(params or {})
    if spelt.get("unpenalized") is not None:
        spelt["unpenalized"] = _names(spelt["unpenalized"], X)
    for name in ("lower", "upper", "factors", "groups"):
        if _is_many(spelt.get(name)):
            spelt[name] = _values(spelt[name], X)
    return spelt


def _is_many(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | os.PathLike) and getattr(value, "ndim", 1) > 0


def _values(given: Any, X: Features) -> list[str]:
    """Takes a value for each column; a dict or a pandas series of some columns; or the columns of each group."""
    if hasattr(given, "items"):
        pairs = list(given.items())
    elif any(map(_is_many, given := list(given))):
        pairs = [([column], k) for k, columns in enumerate(given) for column in _names(columns, X)]
    else:
        return [_text(value) for value in given]
    return [f"{name}={_text(value)}" for columns, value in pairs for name in _names(columns, X)]


def _text(value: Any) -> str:
    return "" if value is None else str(value + 0 if isinstance(value, bool | np.bool_) else value)


def _names(columns: Any, X: Features) -> list[str]:
    """Takes one column, several, or a truth value for each."""
    columns = list(columns) if _is_many(columns) else [columns]
    if columns and all(isinstance(column, bool | np.bool_) for column in columns):
        if len(columns) != _width(X):
            raise ValueError(f"a mask in params has {len(columns)} entries, and X has {_width(X)} columns")
        return [_name_at(j, X) for j in np.flatnonzero(columns).tolist()]
    return [_name(column, X) for column in columns]


def _name(column: Any, X: Features) -> str:
    if isinstance(column, str):
        return column
    if is_frame(X) and column in X.columns:  # a label that is a number
        return _name_at(X.columns.get_loc(column), X)
    if not isinstance(column, Integral) or not -_width(X) <= int(column) < _width(X):
        raise ValueError(f"params has the column {column!r}; give a name, or a position from 0 to {_width(X) - 1}")
    return _name_at(int(column) % _width(X), X)


def _name_at(position: int, X: Features) -> str:
    is_named = is_frame(X) and X.columns.inferred_type == "string"
    return str(X.columns[position] if is_named else position + 1)


def _width(X: Features) -> int:
    return int((0, *np.shape(X))[-1])
