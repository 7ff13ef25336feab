"""Regressor and Classifier."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from numpy.typing import ArrayLike

from admmhost import _host, _wording
from admmhost._base import Estimator
from admmhost._data import Features
from admmhost._targets import Classification, Regression

_DEFAULT_MU = "0.01"
"""That of a bundled objective, which on the command line has none."""


@dataclass(repr=False, eq=False, kw_only=True)
class _OneFit(Estimator):
    mu: float | None = None
    l2: float | None = None
    warm_start: bool = False

    def fit(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
        tasks: ArrayLike | None = None,
    ) -> Self:
        """Fits the model. The arguments are those of admmhost.solve."""
        start = getattr(self, "model_", None) if self.warm_start else None
        request, labels = self._request(
            X, y, {"params.mu": self.mu, "params.l2": self.l2}, sample_weight, offset=offset, tasks=tasks
        )
        request["defaults"]["mu"] = _DEFAULT_MU
        self._finish(_host.ask("solve", _wording.OF_ESTIMATORS, **request, model=start), labels)
        return self


@dataclass(repr=False, eq=False, kw_only=True)
class Regressor(Regression, _OneFit):
    """A linear model of numbers: by default the lasso, mean((X @ w + b - y)²)/2 + mu·‖w‖₁ + l2/2·‖w‖².

    Args:
        objective: A bundled objective's name, the path of a Go script or of a plugin, or a Problem.
        loss: A loss's name, such as "huber(1)" or "poisson"; a formula in z and y; an atom of admmhost.loss; or a
            function, as loss.Custom takes it.
        mu: The objective's parameter of that name. For a bundled one it is 0.01 by default.
        l2: The objective's parameter of that name.
        params: Its other parameters. lower, upper, factors and groups take a value for each column, or a dict of some
            columns. unpenalized takes a list of columns. A column is a name, or a position from 0.
        warm_start: Whether a fit starts from the last one.

    The other parameters are those of admmhost.solve.

    Attributes:
        coef_: The weights: one a feature, or a row of them for each target. A categorical column has one a level.
        intercept_: A number, or one a target.
        result_: The Result, with the status, the gap and the trace.
        model_: The Model, which predicts, and has the features' names.
    """


@dataclass(repr=False, eq=False, kw_only=True)
class Classifier(Classification, _OneFit):
    """A linear model of labels: by default l1 logistic regression, or softmax for more than two classes.

    A loss for two classes, such as "hinge", sets each of several against the rest.

    Args:
        class_weight: "balanced", or a factor on the row weights for each label.

    The other parameters and attributes are those of Regressor, but that coef_ has a row a class, or one row for two.

    Attributes:
        classes_: The labels, in sorted order.
    """
