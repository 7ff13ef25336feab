"""RegressorCV and ClassifierCV."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from admmhost import _folds, _host, _results, _wording
from admmhost._base import Estimator
from admmhost._data import Features
from admmhost._targets import Classification, Regression
from admmhost._wire import Json


@dataclass(repr=False, eq=False, kw_only=True)
class _CrossValidated(Estimator):
    mu: ArrayLike | None = None
    l2: ArrayLike | None = None
    param: str | None = None
    count: int | None = None
    ratio: float | None = None
    cv: Any = None
    metric: str | None = None
    choose: str = "best"

    # As a splitter of groups does, so that routed groups reach the inner folds too.
    __metadata_request__fit: ClassVar[Json] = {"groups": True}

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        tasks: ArrayLike | None = None,
    ) -> Self:
        """Chooses the parameter, and fits all the rows with it. Rows with the same value of groups share a fold."""
        arguments, column = _folds.plan(self.cv, X, y, groups)
        request, labels = self._request(
            X, y, arguments | self._grid(), sample_weight, least_rows=2, offset=offset, tasks=tasks, groups=column
        )
        reply = _host.ask("cv", _wording.OF_ESTIMATORS, **request)
        study = reply["study"]
        if reply["refit"] is None:
            raise ValueError(
                f"no value could be scored, and the status is {study['status']}: {'; '.join(study['notes'])}"
            )
        _results.warn_of_unsolved(study, stacklevel=2)
        chosen, points = study["best" if study["chosen"] == "best" else "one_se"], study["points"]
        self.best_params_ = {name: float(value) for name, value in chosen["params"].items()}
        self.best_score_, self.metric_ = float(chosen["score"]), study["metric"]
        self.mu_ = self.best_params_[study["params"][0]["name"]]
        self.cv_results_ = {
            f"param_{name}": _results.column((point["params"] for point in points), name) for name in self.best_params_
        }
        self.cv_results_ |= {
            name: _results.column(points, name) for name in ("score", "standard_error", "nonzeros", "unsolved")
        }
        self._finish(reply["refit"], labels)
        return self

    def _grid(self) -> Json:
        """A list of values makes its parameter one that is varied."""
        varied = self.param or ("mu" if self.mu is not None else None)
        grid: Json = {
            "path.param": varied,
            "path.count": self.count,
            "path.ratio": self.ratio,
            "cv.metric": self.metric,
            "cv.choose": self.choose,
        }
        for name, values in (("mu", self.mu), ("l2", self.l2)):
            if name == varied:
                grid["path.values"] = values
            elif values is None or np.ndim(values) == 0:
                grid[f"params.{name}"] = values
            elif "cv.param2" in grid:
                raise ValueError(f"at most two parameters can be varied, not {varied}, mu and l2")
            else:
                grid |= {"cv.param2": name, "cv.values2": values}
        return grid


@dataclass(repr=False, eq=False, kw_only=True)
class RegressorCV(Regression, _CrossValidated):
    """A Regressor that chooses mu by cross-validation along a path, and refits all the rows with it.

    Args:
        mu: The values to try. By default they fall from the least that leaves no weight.
        l2: A number, or a list of values to try with each mu.
        param: The parameter to choose, where it is not mu or the objective's obvious one.
        count: How many values there are, 100 by default.
        ratio: The last value over the first.
        cv: The number of folds, 10 by default, which random_state shuffles; or a splitter, or a list of splits.
        metric: The score: by default the objective's own loss, or one such as "mse", "r2", "accuracy" or "auc".
        choose: "best", or "1se" for the simplest model within a standard error of the best.

    The other parameters and attributes are those of Regressor.

    Attributes:
        mu_: The value chosen for the first parameter, whatever its name.
        best_params_: The chosen values by name.
        best_score_: Their mean score, in metric_.
        cv_results_: For each point that was tried: its param_NAME, score, standard_error, nonzeros and unsolved folds.
    """


@dataclass(repr=False, eq=False, kw_only=True)
class ClassifierCV(Classification, _CrossValidated):
    """A Classifier that chooses mu as RegressorCV does. A number of folds spreads each class evenly over them."""
