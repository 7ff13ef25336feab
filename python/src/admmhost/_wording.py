"""The host's messages in Python's terms. The host names a setting by its key, and counts rows and columns from 1."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from admmhost._settings import KEYS

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_PARTS = re.compile(
    rf"{_QUOTED}"  # the user's own text, which stays as it is
    r"|(?<![\w./\\-])(?:--set )?(?P<key>(?:data|solver|params|cv|path)\.\w+)(?:=(?P<value>\[.*?\]|[\w.+-]*\w))?"
    r"|\b(?:data )?row (?P<row>\d+)(?:, column (?P<column>\d+))?"
)
_PHRASES = {
    "the data: ": "",
    "Y[": "y[",
    "`admmhost cv`": "RegressorCV or ClassifierCV",
    "the data has no column of offsets, which the model adds to each margin; give it one,": (
        "the model was fitted with an offset, so give one here too,"
    ),
    "the data has no column of task ids, which the model needs": "the model was fitted with tasks, so give them too",
    ", as in data.target=[time,status]": "",
    "data.target must name": "y must have",
    "or for classes use the logistic or softmax loss, data.positive or data.one_hot": "or for labels use Classifier",
}


@dataclass(frozen=True)
class Wording:
    arguments: Mapping[str, str]
    """The argument that sets each key. Others are set through params or settings."""

    def of(self, message: str) -> str:
        for phrase, own in _PHRASES.items():
            message = message.replace(phrase, own)
        return _PARTS.sub(self._part, message)

    def _part(self, found: re.Match[str]) -> str:
        if found["column"]:
            return f"X[{int(found['row']) - 1}, {int(found['column']) - 1}]"
        if found["row"]:
            return f"the row at position {int(found['row']) - 1}"
        key, value = found["key"], found["value"] and _literal(found["value"])
        if key is None:
            return found[0]
        if key in self.arguments:
            return self.arguments[key] + (f"={value}" if value else "")
        holder, name = ("params", key.removeprefix("params.")) if key.startswith("params.") else ("settings", key)
        return f'{holder}={{"{name}": {value}}}' if value else f'{holder}["{name}"]'


def _literal(value: str) -> str:
    if value in ("true", "false"):
        return value.title()
    return f'"{value}"' if value[0].islower() else value


_SHARED = {key: name for name, key in KEYS.items()} | {
    "data.target": "y",
    "data.weights": "sample_weight",
    "data.offset": "offset",
    "data.task": "tasks",
    **{f"path.{name}": name for name in ("count", "ratio", "param")},
}
OF_FUNCTIONS = Wording(_SHARED | {"path.values": "values"})
OF_ESTIMATORS = Wording(
    _SHARED
    | {f"params.{name}": name for name in ("mu", "l2", "loss")}
    | {f"cv.{name}": name for name in ("metric", "choose")}
    | {"path.values": "mu", "cv.values2": "l2", "cv.folds": "cv", "cv.column": "groups"}
    | {"data.class_weights": "class_weight"}
)
