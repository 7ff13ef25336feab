"""scikit-learn's splitters as the host's folds."""

from __future__ import annotations

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import check_cv

from admmhost._data import Features
from admmhost._wire import Json


def plan(cv: Any, X: Features, y: ArrayLike, groups: ArrayLike | None) -> tuple[Json, ArrayLike | None]:
    """The keys under cv, and the column that the host divides the rows by."""
    if cv is None or isinstance(cv, Integral):
        return {"cv.folds": cv, "cv.split": None if groups is None else "group"}, groups
    rows = len(np.asarray(y))
    splits = [(np.arange(rows)[train], np.arange(rows)[test]) for train, test in check_cv(cv).split(X, y, groups)]
    fold = np.full(rows, -1)
    for k, (_, test) in enumerate(splits):
        fold[test] = k

    def trains_on(is_trained: Any) -> bool:
        return all(_lists(test, fold == k) and _lists(train, is_trained(k)) for k, (train, test) in enumerate(splits))

    if trains_on(lambda k: fold != k):
        return {"cv.split": "given"}, fold
    if trains_on(lambda k: fold < k):
        return {"cv.split": "forward", "cv.folds": len(splits)}, fold
    raise ValueError(
        "cv must test each row at most once, and train on all the other rows, as KFold does, or on all the earlier"
        " ones, as TimeSeriesSplit does; for other splits use GridSearchCV"
    )


def _lists(rows: NDArray[np.intp], marked: NDArray[np.bool_]) -> bool:
    return np.array_equal(np.sort(rows), np.flatnonzero(marked))
