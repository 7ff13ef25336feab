"""Arrays, sparse matrices and frames as the host's data. The host checks their values and shapes."""

from __future__ import annotations

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from admmhost._arguments import real
from admmhost._wire import Cast, Floats, Json, Rows

Features: TypeAlias = Any
"""A NumPy array or anything that converts to one, a SciPy sparse matrix, or a pandas frame."""


def is_frame(X: Features) -> bool:
    pandas = sys.modules.get("pandas")  # whoever has a frame has imported it
    return pandas is not None and isinstance(X, pandas.DataFrame)


def features(X: Features) -> Json:
    if is_frame(X):
        return _frame(X)
    if sparse.issparse(X):
        return {"sparse": _compressed(X)}
    array = numbers(X)
    return {"dense": Cast(array, "float32" if array.dtype == np.float32 else "float64")}


def numbers(values: ArrayLike) -> NDArray[Any]:
    """An array of a type that casts to float64, with NaN for what is missing."""
    if hasattr(values, "isna") and hasattr(values, "to_numpy") and real(values).dtype == object:
        values = values.to_numpy(np.float64, na_value=np.nan)  # pandas.NA is no number to NumPy
    array = real(values)
    return array if array.dtype.kind in "biuf" else array.astype(np.float64)


def _compressed(X: Any) -> Json:
    if len(X.shape) != 2 or X.dtype.kind == "c":
        raise ValueError(f"a sparse X must be a real matrix, not {X.dtype} of shape {X.shape}")
    if X.format not in ("csr", "csc"):
        X = X.tocsr()
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    stored = X.indptr[-1]
    return {
        "format": X.format,
        "shape": [int(length) for length in X.shape],
        "indptr": Cast(X.indptr, "int64"),
        "indices": Cast(X.indices[:stored], "int32"),
        "data": Cast(X.data[:stored], "float64"),
    }


class _FrameRows:
    """A frame of numbers, of which only some rows at a time become an array."""

    def __init__(self, frame: Any, **options: float) -> None:
        self._frame, self._options, self.shape = frame, options, frame.shape

    def __getitem__(self, rows: slice) -> Floats:
        block: Floats = self._frame.iloc[rows].to_numpy(np.float64, **self._options)
        return block


def _rows_of(frame: Any) -> Rows:
    if not all(isinstance(dtype, np.dtype) for dtype in frame.dtypes):  # only these have a missing value but NaN
        return _FrameRows(frame, na_value=np.nan)
    if frame.size and np.may_share_memory((head := frame.iloc[:1]).to_numpy(), head.iloc[:, 0].to_numpy()):
        return np.asarray(frame.to_numpy())  # the one array that it is made of
    return _FrameRows(frame)


def refuse_numbers_as_text(X: Features, data: Json) -> None:
    """One "?" makes pandas read a column of numbers as text, which would be fitted with a weight for each number."""
    few = 10  # such as grades
    for j, levels in data.get("levels", {}).items():
        if len(levels) > few and X.dtypes.iloc[j].name != "category":
            numeric = sys.modules["pandas"].to_numeric(np.array(levels, object), errors="coerce")
            if np.isnan(numeric).mean() < 0.5:
                raise ValueError(
                    f"the column {X.columns[j]!r} holds numbers as text; convert it with"
                    " pandas.to_numeric(column, errors='coerce'), or if they are codes with column.astype('category')"
                )


def _frame(frame: Any) -> Json:
    """Categories and text become codes, of which the host makes a feature a level."""
    pandas, dtypes = sys.modules["pandas"], list(frame.dtypes)
    data: Json = {"levels": {}}
    if all(isinstance(name, str) for name in frame.columns):
        data["names"] = list(frame.columns)
    if dtypes and all(isinstance(dtype, pandas.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes):
        return {**data, "sparse": _compressed(frame.sparse.to_coo())}
    if others := [j for j, dtype in enumerate(dtypes) if dtype.kind not in "biuf"]:
        frame = frame.copy(deep=False)
    for j in others:
        column = frame.iloc[:, j]
        content = pandas.api.types.infer_dtype(column, skipna=True)
        if content in ("categorical", "string", "empty"):
            column = column.astype("category")
            data["levels"][j] = [str(level) for level in column.cat.categories]
            frame.isetitem(j, column.cat.codes.to_numpy())
        elif content in ("floating", "integer", "mixed-integer-float", "decimal", "boolean"):
            frame.isetitem(j, column.to_numpy(np.float64, na_value=np.nan))
        else:
            raise ValueError(f"the column {column.name!r} holds {content} values; make it numbers, text or categories")
    single = bool(dtypes) and all(dtype == np.float32 for dtype in dtypes)
    return {**data, "dense": Cast(_rows_of(frame), "float32" if single else "float64")}


def texts(values: ArrayLike) -> Json:
    """One text a row, as places among the distinct ones. A missing value is empty."""
    distinct, codes = factorize(np.asarray(values))
    return {"codes": Cast(codes, "int32"), "distinct": ["" if is_missing(cell) else str(cell) for cell in distinct]}


def factorize(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """The distinct values, and each entry's place among them. Objects are hashed, as sorting them all is slow."""
    if array.dtype != object:
        distinct, codes = np.unique(array, return_inverse=True)
    else:
        cells = array.ravel().tolist()
        places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
        distinct, codes = np.fromiter(places, object), np.fromiter(map(places.get, cells), np.intp, len(cells))
    return distinct, codes.reshape(array.shape)


def is_missing(cell: object) -> bool:
    if pandas := sys.modules.get("pandas"):  # which has missing values of its own
        return pandas.isna(cell) is True
    return cell is None or (isinstance(cell, float | np.floating) and bool(np.isnan(cell)))


def targets(y: ArrayLike) -> Json:
    """Numbers, or else labels."""
    array = np.asarray(y)
    if array.dtype.names:  # records of survival, in which scikit-survival puts the event before the time
        fields = [array[name] for name in array.dtype.names]
        return targets(np.column_stack(fields[::-1] if fields[0].dtype == bool else fields))
    if array.dtype.kind in "US" or (array.dtype == object and any(isinstance(cell, str) for cell in array.flat)):
        return {"labels": texts(y)}
    return {"y": Cast(numbers(y), "float64")}


def rows(
    sample_weight: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    tasks: ArrayLike | None = None,
    groups: ArrayLike | None = None,
) -> Json:
    """What else goes with each row."""
    data: Json = {name: texts(values) for name, values in (("tasks", tasks), ("groups", groups)) if values is not None}
    for name, values in (("sample_weight", sample_weight), ("offset", offset)):
        if values is not None:
            data[name] = Cast(numbers(values), "float64")
    return data
