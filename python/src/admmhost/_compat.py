"""What scikit-learn renamed in version 1.6. Debian has older ones."""

from __future__ import annotations

from typing import Any

from sklearn.utils import validation

_IS_NEW = hasattr(validation, "validate_data")

ALLOW_NAN: dict[str, Any] = {"ensure_all_finite" if _IS_NEW else "force_all_finite": False}
"""For check_array. The host looks for NaN itself, and may be asked to fill it in."""


def check_columns(estimator: Any, X: Any, *, reset: bool) -> None:
    """Records the number and the names of the columns, or compares them with those recorded."""
    if _IS_NEW:
        validation.validate_data(estimator, X, reset=reset, skip_check_array=True)
    else:
        estimator._check_feature_names(X, reset=reset)
        estimator._check_n_features(X, reset=reset)
