"""Composite convex problems on arrays in memory: a loss over many rows, plus penalties and constraints.

The estimators follow scikit-learn's conventions. solve and path take atoms from loss, prox and linop. All of them are
answered by the admmhost binary inside this package, which is started at the first call and ends with Python.
"""

import contextlib
from importlib import metadata

from sklearn.exceptions import ConvergenceWarning

from admmhost import linop, loss, prox
from admmhost._arguments import Param
from admmhost._atoms import Loss, Operator, Penalty, Problem, Smooth, Sum, TwoBlock
from admmhost._cv import ClassifierCV, RegressorCV
from admmhost._estimators import Classifier, Regressor
from admmhost._host import HostError, binary
from admmhost._model import Model, Prediction
from admmhost._results import Path, Result
from admmhost._solve import path, solve

with contextlib.suppress(metadata.PackageNotFoundError):  # a clone that is only on the path has none
    __version__ = metadata.version(__name__)

__all__ = [
    "Classifier",
    "ClassifierCV",
    "ConvergenceWarning",
    "HostError",
    "Loss",
    "Model",
    "Operator",
    "Param",
    "Path",
    "Penalty",
    "Prediction",
    "Problem",
    "Regressor",
    "RegressorCV",
    "Result",
    "Smooth",
    "Sum",
    "TwoBlock",
    "binary",
    "linop",
    "loss",
    "path",
    "prox",
    "solve",
]
