"""NumPy functions as atoms."""

import traceback

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize
from scipy.special import expit, log_softmax, softmax
from sklearn.linear_model import Lasso

from admmhost import Classifier, HostError, Regressor, loss, path, prox, solve


def shrink(v, step):
    return np.sign(v) * np.maximum(np.abs(v) - step, 0)


def l1(x):
    return np.abs(x).sum()


def unit_box(u):
    return 0 if np.abs(u).max() <= 1 else np.inf


def squared(z, y):
    return (z - y) ** 2 / 2, z - y


@pytest.mark.parametrize("proven", [False, True])
def test_a_lasso_of_functions(diabetes, proven):
    X, y = diabetes
    row_loss = loss.Custom(squared, conjugate=(lambda u, y: u * u / 2 + u * y) if proven else None)
    result = solve(X, y, row_loss, prox.Custom(shrink, l1, mu=2, conjugate=unit_box if proven else None), tol=1e-9)
    assert_allclose(result.weights, Lasso(2, tol=1e-12).fit(X, y).coef_, atol=1e-2)
    assert (result.status, result.gap_is_bound) == ("converged", proven)


def test_a_plain_function_is_an_estimators_loss(diabetes):
    assert_allclose(Regressor(loss=squared, mu=2).fit(*diabetes).coef_, Lasso(2).fit(*diabetes).coef_, atol=0.1)


def test_a_path_scales_a_custom_prox(diabetes):
    ours = path(*diabetes, loss.Squared(), prox.Custom(shrink, l1), values=[10, 1, 0])
    assert_allclose(ours.objectives, path(*diabetes, objective="lasso", values=[10, 1, 0]).objectives, rtol=1e-5)


def test_a_constraint_that_changes_its_argument(diabetes):
    X, y = diabetes
    positive = prox.Custom(lambda v, step: np.maximum(v, 0, out=v), constraint=True)
    result = solve(X, y - y.mean(), loss.Squared(), positive, tol=1e-10)
    assert_allclose(result.weights, optimize.nnls(X, y - y.mean())[0], atol=1e-2)


def test_losses_of_classes(iris):
    X, y = iris
    logistic = loss.Custom(
        lambda z, y: (np.logaddexp(0, -y * z), -y * expit(-y * z)),
        curvature=lambda z, y: expit(z) * expit(-z),
        targets="two-classes",
        link="logit",
    )
    entropy = loss.Custom(lambda z, y: (-y * log_softmax(z, 1), softmax(z, 1) - y), targets="classes", link="softmax")
    for custom, labels in (logistic, y == 1), (entropy, y):
        ours, expected = Classifier(loss=custom, l2=0.01).fit(X, labels), Classifier(l2=0.01).fit(X, labels)
        assert_allclose(ours.predict_proba(X), expected.predict_proba(X), atol=2e-3)


def test_a_sum_and_a_smooth_term_of_matrices():
    points = np.random.default_rng(0).normal(size=(30, 3, 2))
    mean = loss.CustomSum(lambda w, i: (((w - points[i]) ** 2).sum() / 2, (w - points[i]).sum(0)), 30, (3, 2))
    ridge = loss.CustomSmooth(lambda x: ((x * x).sum() / 2, x))
    assert_allclose(solve(None, None, mean, ridge, tol=1e-10).weights, points.mean(0) / 2, atol=1e-4)


def test_a_callback_may_solve(diabetes):
    def by_solving(v, step):
        return solve(None, v, loss.Squared(), prox.L1(step / len(v))).weights

    result = solve(*diabetes, loss.Squared(), prox.Custom(by_solving, l1, mu=20))
    assert_allclose(result.weights, Lasso(20).fit(*diabetes).coef_, atol=0.1)


def test_an_exception_keeps_its_type_and_traceback(diabetes):
    def broken(v, step):
        return {}["no such key"]

    with pytest.raises(KeyError, match="no such key") as caught:
        solve(*diabetes, loss.Squared(), prox.Custom(broken, l1))
    assert traceback.extract_tb(caught.value.__traceback__)[-1].name == "broken"
    assert solve(*diabetes, loss.Squared(), prox.Custom(shrink, l1)).converged


@pytest.mark.parametrize(
    ("terms", "error", "message"),
    [
        ([loss.Custom(lambda z, y: ((z - y) ** 2, z - y))], ValueError, "slope|derivative"),
        ([loss.Squared(), prox.Custom(lambda v, step: shrink(v, 3 * step), l1)], ValueError, "prox"),
        ([loss.Squared(), prox.Custom(shrink)], ValueError, "Value"),
        ([loss.Custom(lambda z, y: z - y)], ValueError, "must return the value and the slope, but it returned one"),
        ([loss.Custom(lambda z, y: (l1(z - y), z - y))], ValueError, r"its value in the shape \(\)"),
        ([loss.Squared(), prox.Custom(lambda v, step: v[1:], l1)], ValueError, r"shape \(9,\); it must be \(10,\)"),
        ([loss.Squared(), prox.Custom(lambda v, step: None, l1)], ValueError, "returned 0 values"),
        ([loss.Custom(squared, targets="labels")], ValueError, "must be numbers, two-classes or classes"),
        ([loss.Squared(), prox.Custom(lambda v, step: v * np.nan, l1)], (HostError, ValueError), "NaN"),
    ],
)
def test_wrong_functions_are_caught(diabetes, terms, error, message):
    with pytest.raises(error, match=message):
        solve(*diabetes, *terms)
