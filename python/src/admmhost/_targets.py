"""The two kinds of estimator, which differ in their targets and their predictions."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_expit, log_softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import column_or_1d
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from admmhost import _data
from admmhost._atoms import Problem
from admmhost._base import Estimator
from admmhost._data import Features
from admmhost._model import Model, squeeze
from admmhost._wire import Cast, Floats, Json


class Regression(RegressorMixin, Estimator):
    """An estimator of numbers."""

    def _add_targets(self, request: Json, arguments: Json, y: ArrayLike, weights: NDArray[Any] | None) -> None:
        request["data"] |= _data.targets(y)
        request["defaults"]["loss"] = "squared"

    def _adopt(self, model: Model, labels: NDArray[Any] | None) -> None:
        if model.classes is not None:
            raise ValueError("the model's loss predicts classes; use Classifier or ClassifierCV")
        self.coef_ = squeeze(model.weights).T
        self.intercept_ = float(model.intercept[0]) if self.coef_.ndim == 1 else model.intercept

    def predict(self, X: Features, *, offset: ArrayLike | None = None, tasks: ArrayLike | None = None) -> Floats:
        """The predictions, on the scale of y: exp(X @ coef_ + intercept_) for the Poisson loss, for example."""
        values = self._predict(X, offset, tasks).values
        assert values is not None
        return values

    def score(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
        tasks: ArrayLike | None = None,
    ) -> float:
        """R², or for a Cox model Harrell's concordance index."""
        check_is_fitted(self)
        if "survival" not in self.model_.header["data"].get("encoding", {}):
            return float(r2_score(y, self.predict(X, offset=offset, tasks=tasks), sample_weight=sample_weight))
        data = _data.features(self._check_features(X, reset=False)) | _data.targets(y)
        reply = self.model_._apply(data | _data.rows(sample_weight, offset, tasks), self.threads)
        return float(reply.get("c_index", np.nan))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def _more_tags(self) -> Json:
        return {"multioutput": True}


def _has_probabilities(classifier: Classification) -> bool:
    """Ensembles ask before they fit, and then the loss's spelling must tell. A script's own loss may be any."""
    if classifier.__sklearn_is_fitted__():
        return classifier.model_.header["link"] in ("logit", "softmax")
    loss = classifier.loss or (classifier.params or {}).get("loss")
    if loss is None and not isinstance(classifier.objective, Problem):
        return True
    return re.search("logistic|logit|softmax|binomial", repr(loss or classifier.objective), re.IGNORECASE) is not None


@dataclass(repr=False, eq=False, kw_only=True)
class Classification(ClassifierMixin, Estimator):
    """An estimator of labels. The host is given their places in classes_."""

    class_weight: str | Mapping[Any, float] | None = None

    def _add_targets(self, request: Json, arguments: Json, y: ArrayLike, weights: NDArray[Any] | None) -> NDArray[Any]:
        labels = np.asarray(y)
        if labels.ndim != 1:
            labels = column_or_1d(labels, warn=True)
        distinct, codes = _data.factorize(labels)
        if labels.dtype == object and any(map(_data.is_missing, distinct)):
            raise ValueError("y has missing labels; leave their rows out")
        if labels.dtype.kind not in "biuU" and not all(isinstance(label, str) for label in distinct):
            with np.errstate(invalid="ignore"):
                check_classification_targets(labels)
        # A row of weight 0 is absent, and so is a class that has no other.
        counted = weights is not None and weights.shape == labels.shape
        classes = np.sort(distinct[np.bincount(codes, weights != 0) > 0] if counted else distinct)
        if len(classes) < 2:
            raise ValueError(f"a classifier needs two or more classes, and y has {len(classes)} class")
        request["data"]["y"] = Cast(np.minimum(np.searchsorted(classes, distinct), len(classes) - 1)[codes], "float64")
        request["classes"] = [str(label) for label in classes]
        request["defaults"]["loss"] = "logistic" if len(classes) == 2 else "softmax"
        arguments["data.class_weights"] = self._class_weights(classes)
        return classes

    def _class_weights(self, classes: NDArray[Any]) -> str | dict[int, float] | None:
        if not isinstance(self.class_weight, Mapping):
            return self.class_weight
        weights = {
            k: self.class_weight[label] for k, label in enumerate(classes.tolist()) if label in self.class_weight
        }
        if len(weights) < min(
            len(classes), len(self.class_weight)
        ):  # a fold may lack a class, but then the rest are listed
            unknown = [label for label in self.class_weight if label not in classes.tolist()]
            raise ValueError(f"class_weight has the labels {unknown}, and the classes are {classes.tolist()}")
        return weights or None

    def _adopt(self, model: Model, labels: NDArray[Any] | None) -> None:
        if model.classes is None:
            raise ValueError("the model's loss predicts numbers; use Regressor or RegressorCV")
        self.classes_ = _parse_labels(model.classes) if labels is None else labels
        self.coef_, self.intercept_ = model.weights.T, model.intercept
        if _is_pair(model):
            self.coef_, self.intercept_ = np.diff(self.coef_, axis=0), np.diff(self.intercept_)

    def predict(self, X: Features, *, offset: ArrayLike | None = None, tasks: ArrayLike | None = None) -> NDArray[Any]:
        """The likeliest labels."""
        places = self._predict(X, offset, tasks).classes
        assert places is not None
        if places.min() < 0:
            raise ValueError(
                f"row {places.argmin()} of X lacks a value, and so a label; missing='mean' would fill it in"
            )
        return np.asarray(self.classes_[places])

    def decision_function(
        self, X: Features, *, offset: ArrayLike | None = None, tasks: ArrayLike | None = None
    ) -> Floats:
        """The margins: one a class, or for two classes one in favour of the second."""
        margins = self._predict(X, offset, tasks).margins
        return margins[:, 1] - margins[:, 0] if _is_pair(self.model_) else margins

    @available_if(_has_probabilities)
    def predict_proba(self, X: Features, *, offset: ArrayLike | None = None, tasks: ArrayLike | None = None) -> Floats:
        """The probability of each of classes_. Only the logistic and softmax losses have them."""
        probabilities = self._predict(X, offset, tasks).probabilities
        assert probabilities is not None
        return probabilities if probabilities.ndim == 2 else np.column_stack([1 - probabilities, probabilities])

    @available_if(_has_probabilities)
    def predict_log_proba(
        self, X: Features, *, offset: ArrayLike | None = None, tasks: ArrayLike | None = None
    ) -> Floats:
        """The logarithm of predict_proba."""
        z = self.decision_function(X, offset=offset, tasks=tasks)  # a tiny probability may have been rounded to 0
        if z.ndim == 1:
            return np.asarray(log_expit(np.column_stack([-z, z])))
        return np.asarray(log_softmax(z if self.model_.header["link"] == "softmax" else log_expit(z), axis=1))

    def score(
        self,
        X: Features,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
        tasks: ArrayLike | None = None,
    ) -> float:
        """The accuracy."""
        return float(accuracy_score(y, self.predict(X, offset=offset, tasks=tasks), sample_weight=sample_weight))


def _is_pair(model: Model) -> bool:
    """Whether two classes have an output each, as under softmax, where scikit-learn expects one."""
    encoding = model.header["data"]["encoding"]
    return bool(encoding.get("one_hot")) and len(encoding["classes"]) == 2


def _parse_labels(texts: list[str]) -> NDArray[Any]:
    """A model folder spells every label as text. Those that were numbers or truth values become so again."""
    if texts == ["False", "True"]:
        return np.array([False, True])
    for kind in (int, float):
        try:
            labels = np.array([kind(text) for text in texts])
        except ValueError:
            continue
        if [str(label) for label in labels] == [text.removeprefix("+") for text in texts]:  # 007 is text
            return labels
    return np.array(texts)
