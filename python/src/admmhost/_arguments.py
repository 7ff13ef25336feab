"""Python's values as the Go types that the atoms' constructors take. Arrays are copied, as they are in Go."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import index
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from admmhost._wire import Floats, Function, Json

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

    from admmhost._atoms import Operator


@dataclass(frozen=True)
class Param:
    """A number that is given later by its name: by params, a path or a cross-validation. It is 0 or more.

    It can stand for any real argument of an atom, alone or times a constant, as in prox.L1(0.5 * Param("mu")).
    """

    name: str
    factor: float = 1.0

    def __mul__(self, factor: float) -> Param:
        return Param(self.name, self.factor * float(factor))

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Param:
        return Param(self.name, self.factor / float(divisor))

    def _describe(self) -> Json:
        return {"value": repr(float(self.factor)), "param": self.name}


@dataclass(frozen=True)
class _Constant:
    value: float

    def _describe(self) -> Json:
        return {"value": repr(self.value)}

    def __repr__(self) -> str:
        return repr(self.value)


Text: TypeAlias = "str | os.PathLike[str]"
Groups: TypeAlias = Iterable[Iterable[SupportsIndex]]
Numbers: TypeAlias = Mapping[str, "float | Param"]
OperatorLike: TypeAlias = "Operator | ArrayLike | sparse.spmatrix | LinearOperator"

whole, flag, text = index, bool, os.fspath


def number(value: float | Param) -> _Constant | Param:
    if np.ndim(value) > 0:  # type: ignore[arg-type]
        raise TypeError("expected one number, not an array; for a strength for each weight, see prox.WeightedL1")
    return value if isinstance(value, Param) else _Constant(float(value))


def numbers(values: Numbers | None) -> dict[str, _Constant | Param]:
    return {name: number(value) for name, value in (values or {}).items()}


def floats(values: ArrayLike | None) -> Floats | None:
    return None if values is None else np.array(real(values), np.float64, order="C")


def real(values: ArrayLike) -> NDArray[Any]:
    """Refuses what NumPy would turn into real numbers by dropping a part."""
    if np.ma.is_masked(values):
        return np.asarray(np.ma.filled(np.ma.asarray(values).astype(np.float64), np.nan))
    array = np.asarray(values)
    if array.dtype.kind in "cmM":
        raise ValueError(f"expected real numbers, not {array.dtype}")
    return array


def wholes(values: ArrayLike) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"expected whole numbers, not {array.dtype}")
    return array.astype(np.int64)


def flags(values: ArrayLike) -> NDArray[np.bool_]:
    return np.array(values, np.bool_)


def groups(values: Groups) -> list[list[int]]:
    return [[index(member) for member in group] for group in values]


def shape(value: int | tuple[int, ...]) -> tuple[int, int]:
    """Rows and columns, of which a vector has one."""
    lengths = [index(length) for length in np.atleast_1d(value)]
    if len(lengths) not in (1, 2):
        raise ValueError(f"a shape is a length, or rows and columns, not {value}")
    return lengths[0], (*lengths, 1)[1]


def operator(value: Any) -> Operator:
    from admmhost._atoms import Operator  # which imports this module

    if isinstance(value, Operator):
        return value
    if hasattr(value, "rmatvec"):
        return Operator("linop.Custom", shape(value.shape), Function(value.matvec), Function(value.rmatvec), number(0))
    if sparse.issparse(value):
        entries = sparse.coo_matrix(value)
        return Operator(
            "linop.Sparse", *map(index, entries.shape), wholes(entries.row), wholes(entries.col), floats(entries.data)
        )
    matrix = np.atleast_2d(real(value))
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise TypeError(
            f"an operator must come from admmhost.linop, or be a matrix or a LinearOperator, and not be {value!r}"
        )
    return Operator("linop.Dense", *matrix.shape, floats(matrix))
