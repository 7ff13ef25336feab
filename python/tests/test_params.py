"""Bounds, factors and groups as Python's own arrays and dicts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import lsq_linear
from sklearn.linear_model import Lasso

import admmhost
from admmhost import Regressor, RegressorCV, loss, prox

NAMES = ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s=6"]


@pytest.mark.parametrize("standardize", [False, True])
def test_bounds_for_each_column_are_those_of_scipy(diabetes, standardize):
    X, y = diabetes[0] * np.arange(1, 11), diabetes[1]
    lower, upper = np.r_[0, -1, [-np.inf] * 8], np.r_[np.inf, np.inf, 2, [np.inf] * 6, 0.1]
    expected = lsq_linear(X, y - y.mean(), (lower, upper), tol=1e-14).x
    for given, params in (
        (X, {"lower": lower, "upper": upper.tolist()}),
        (X, {"lower": {0: 0, 1: -1}, "upper": {2: 2, -1: 0.1}}),
        (pd.DataFrame(X, columns=NAMES), {"lower": pd.Series({"sex": -1, "age": 0}), "upper": {2: 2, "s=6": 0.1}}),
        (pd.DataFrame(X, columns=range(10, 20)), {"lower": [0, -1] + [None] * 8, "upper": {12: 2, 19: 0.1}}),
    ):
        model = Regressor(mu=0, params=params, standardize=standardize, tol=1e-12).fit(given, y)
        assert_allclose(model.coef_, expected, atol=1e-4)


def test_factors_are_a_lasso_on_scaled_columns(diabetes):
    X, y = diabetes
    factors = np.linspace(0.2, 3, 10)
    expected = Lasso(alpha=2, tol=1e-12, max_iter=10**5).fit(X / factors, y).coef_ / factors
    assert_allclose(Regressor(mu=2, params={"factors": factors}, tol=1e-12).fit(X, y).coef_, expected, atol=1e-4)
    model = RegressorCV(mu=[2], params={"factors": factors}).fit(X, y)
    assert_allclose(model.coef_, expected, atol=1e-3)
    assert "factors=[10 values]" not in str(model.result_)
    assert "factors=[30 values]" in str(
        Regressor(params={"factors": np.tile(factors, 3)}).fit(np.tile(X, 3), y).result_
    )


@pytest.mark.parametrize("columns", [[1], 1, np.arange(10) == 1, [-9]])
def test_unpenalized_columns_count_from_0(diabetes, columns):
    assert np.flatnonzero(Regressor(mu=1e3, params={"unpenalized": columns}).fit(*diabetes).coef_).tolist() == [1]


def test_a_value_for_a_categorical_column_holds_for_its_levels(diabetes):
    X, y = diabetes
    frame = pd.DataFrame({"size": pd.cut(X[:, 2], 3, labels=list("sml")), "bp": X[:, 3]})
    assert Regressor(params={"upper": [0, 1]}).fit(frame, y).coef_[:3].max() <= 0
    path = admmhost.path(frame, y, objective="lasso", params={"upper": {"size=l": 1}}, count=3)
    assert path.weights[-1, path.feature_names.index("size=l")] == 1


GROUPS = [[0, 1], [2, 3], [4, 5, 6, 7, 8, 9]]


@pytest.mark.parametrize("groups", [GROUPS, [0, 0, 1, 1] + [2] * 6, dict(enumerate("aabbcccccc"))])
def test_groups(diabetes, groups):
    penalty = prox.WeightedGroupLasso(5, 10, GROUPS, np.sqrt([2, 2, 6]))
    expected = admmhost.solve(*diabetes, loss.Squared(), penalty, tol=1e-12).weights
    model = Regressor("grouplasso", mu=5, params={"groups": groups}, tol=1e-12).fit(*diabetes)
    assert_allclose(model.coef_, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"lower": [0, 0]}, r'params\["lower"\]: the list has 2 values, and the data have 10 columns'),
        ({"factors": [-1] * 10}, "a factor is 0 or more"),
        ({"unpenalized": [10]}, "a position from 0 to 9"),
        ({"unpenalized": [True, False]}, "has 2 entries, and X has 10 columns"),
        ({"upper": {"age": 1}}, 'is named "age"'),
    ],
)
def test_mistakes(diabetes, params, message):
    with pytest.raises(ValueError, match=message):
        Regressor(params=params).fit(*diabetes)
