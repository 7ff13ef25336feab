"""What the estimators share: scikit-learn's conventions around the host's requests."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from admmhost import _compat, _data, _params, _results, _settings, _wording
from admmhost._arguments import Text
from admmhost._atoms import Atom, Loss
from admmhost._custom import CustomLoss
from admmhost._data import Features
from admmhost._model import Model, Prediction, load_with_columns
from admmhost._settings import Objective, Seed
from admmhost._wire import Floats, Json


@dataclass(repr=False, eq=False)
class Estimator(BaseEstimator):
    """A linear model whose weights minimise an objective. A subclass says what its targets are.

    The fields are scikit-learn's parameters: a dataclass writes the __init__ that it asks for.
    """

    objective: Objective = "lasso"
    _: KW_ONLY
    loss: str | Loss | Callable[[Floats, Floats], tuple[ArrayLike, ArrayLike]] | None = None
    params: Mapping[str, Any] | None = None
    fit_intercept: bool = True
    standardize: bool = False
    missing: str | None = None
    solver: str = "auto"
    tol: float = 1e-6
    max_passes: float | None = None
    max_time: float | None = None
    threads: int | None = None
    random_state: Seed = None
    settings: Mapping[str, Any] | None = None
    verbose: bool = False

    def _add_targets(
        self, request: Json, arguments: Json, y: ArrayLike, weights: NDArray[Any] | None
    ) -> NDArray[Any] | None:
        """Completes a request and its settings, and gives the labels if y has classes."""
        raise NotImplementedError

    def _adopt(self, model: Model, labels: NDArray[Any] | None) -> None:
        """Becomes fitted, or refuses a model of the wrong kind. The labels are those of y, where there was one."""
        raise NotImplementedError

    def _request(
        self,
        X: Features,
        y: ArrayLike,
        arguments: Json,
        sample_weight: ArrayLike | None,
        least_rows: int = 1,
        **rows: ArrayLike | None,
    ) -> tuple[Json, NDArray[Any] | None]:
        """The fields of a fit's request, and the labels if y has classes."""
        self.__dict__.pop("model_", None)  # a fit that fails leaves no earlier model beside the new columns
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        X = self._check_features(X, least_rows, reset=True)
        weights = None if sample_weight is None else _data.numbers(sample_weight)
        if weights is not None and weights.ndim == 0:
            weights = np.full(X.shape[0], weights)
        if weights is not None and not weights.any():
            raise ValueError("every sample_weight is zero")
        request = _settings.objective(self.objective) | {"verbose": bool(self.verbose), "defaults": {}}
        request["data"] = _data.features(X) | _data.rows(weights, **rows)
        _data.refuse_numbers_as_text(X, request["data"])
        for name in _settings.KEYS:  # the defaults are the host's own, and leave their keys to settings
            if repr(getattr(self, name)) != repr(getattr(Estimator, name)):
                arguments[name] = getattr(self, name)
        if callable(self.loss):
            request["loss"] = CustomLoss(self.loss)
        elif isinstance(self.loss, Atom):
            request["loss"] = self.loss
        else:
            arguments["params.loss"] = self.loss
        labels = self._add_targets(request, arguments, y, weights)
        request["settings"] = _settings.merge(arguments, _params.spell(self.params, X), self.settings)
        return request, labels

    def _check_features(self, X: Features, least_rows: int = 1, *, reset: bool) -> Features:
        """Leaves to scikit-learn, for the sake of its messages, all that is not plainly a matrix."""
        given = X
        if isinstance(X, np.ndarray) or sparse.issparse(X):
            is_matrix = X.dtype.kind in "biuf" and X.ndim == 2
        else:
            is_matrix = _data.is_frame(X)
        if not is_matrix or X.shape[0] < least_rows or X.shape[1] == 0:
            dtype = None if _data.is_frame(X) else [np.float64, np.float32]
            X = check_array(
                X, accept_sparse=True, dtype=dtype, ensure_min_samples=least_rows, estimator=self, **_compat.ALLOW_NAN
            )
        _compat.check_columns(self, given if hasattr(given, "columns") else X, reset=reset)
        return X

    def _finish(self, solved: Json, labels: NDArray[Any] | None) -> None:
        self.result_ = _results.result(solved, _wording.OF_ESTIMATORS, stacklevel=3)
        self.n_iter_ = self.result_.summary["epochs"]
        self._adopt(self.result_.model, labels)
        self.model_ = self.result_.model

    def _predict(self, X: Features, offset: ArrayLike | None, tasks: ArrayLike | None) -> Prediction:
        check_is_fitted(self)
        return self.model_.predict(
            self._check_features(X, reset=False), offset=offset, tasks=tasks, threads=self.threads
        )

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def save(self, folder: Text) -> None:
        """Writes the model as a folder that admmhost predict and load read."""
        check_is_fitted(self)
        self.model_.save(folder)

    @classmethod
    def load(cls, folder: Text) -> Self:
        """An estimator that predicts with a saved model. Its parameters are the defaults, and it has no result_."""
        model, columns = load_with_columns(folder)
        if model.header["kind"] != "linear":
            raise ValueError(f"{folder} holds no model of features; read its weights with Model.load")
        estimator = cls()
        estimator._adopt(model, None)
        estimator.model_, estimator.n_features_in_ = model, len(columns)
        if model.feature_names:
            estimator.feature_names_in_ = np.array(columns, object)
        return estimator

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self.missing in ("drop", "mean")
        return tags

    def _more_tags(self) -> Json:
        return {"allow_nan": self.missing in ("drop", "mean")}
