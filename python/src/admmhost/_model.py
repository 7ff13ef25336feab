"""A solved problem's weights, with all that is needed to predict from them."""

from __future__ import annotations

import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from admmhost import _data, _host, _wording
from admmhost._arguments import Text
from admmhost._data import Features
from admmhost._wire import Cast, Floats, Json


def squeeze(matrix: NDArray[Any]) -> NDArray[Any]:
    """Drops the last axis where there is one output."""
    return matrix[..., 0] if matrix.shape[-1] == 1 else matrix


@dataclass(frozen=True, eq=False)
class Prediction:
    """What a model says of some rows. An array is a vector for one output, and otherwise has a column for each."""

    margins: Floats
    values: Floats | None
    """The margins through the loss's link, or None where the model predicts classes."""
    classes: NDArray[np.int64] | None
    """Places in Model.classes, or -1 for a row that lacks a value."""
    probabilities: Floats | None
    """Those of each class, or of the second of two. They are None unless the loss was logistic or softmax."""


@dataclass(frozen=True, eq=False)
class Model:
    """The content of a model folder, as admmhost run --out writes it."""

    header: Json = field(repr=False)
    """That of model.json."""
    weights: Floats
    """A row a feature and a column an output, in the units of the data."""
    x1: Floats = field(repr=False)
    dual: Floats = field(repr=False)

    @property
    def intercept(self) -> Floats:
        """One an output."""
        return np.array(self.header["intercept"], np.float64)

    @property
    def feature_names(self) -> list[str] | None:
        """One a row of the weights, with column=level for a category, or None if the columns had no names."""
        names: list[str] | None = self.header.get("data", {}).get("names")
        return names

    @property
    def classes(self) -> list[str] | None:
        """The labels that the model predicts, or None if it predicts numbers."""
        classes: list[str] | None = self.header.get("data", {}).get("encoding", {}).get("classes")
        return classes

    def predict(
        self,
        X: Features,
        *,
        offset: ArrayLike | None = None,
        tasks: ArrayLike | None = None,
        threads: int | None = None,
    ) -> Prediction:
        """Applies the model, with the preprocessing that it was trained with. The columns are matched by position."""
        reply = self._apply(_data.features(X) | _data.rows(offset=offset, tasks=tasks), threads)
        parts: Json = {name: None if part is None else squeeze(part) for name, part in reply.items()}
        return Prediction(**parts)

    def _apply(self, data: Json, threads: int | None) -> Json:
        reply = _host.ask("predict", model=self, data=data, threads=int(threads or 0))
        for note in reply.pop("notes") or ():
            warnings.warn(_wording.OF_FUNCTIONS.of(note), stacklevel=3)
        return reply

    def save(self, folder: Text) -> None:
        """Writes a folder that admmhost predict and --warm-start read, in place of any earlier result there."""
        _host.ask("save", model=self, folder=os.fspath(folder))

    @staticmethod
    def load(folder: Text) -> Model:
        """Reads a folder that save or the command line has written."""
        return load_with_columns(folder)[0]

    def _describe(self) -> Json:
        return {
            "header": self.header,
            **{name: Cast(getattr(self, name), "float64") for name in ("weights", "x1", "dual")},
        }


def load_with_columns(folder: Text) -> tuple[Model, list[str]]:
    """Also names the columns that the model predicts from, of which a categorical one has several features."""
    reply = _host.ask("load", folder=os.fspath(folder))
    return Model(**reply["model"]), reply["columns"]
