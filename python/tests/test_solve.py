"""solve and path, against closed forms, SciPy and scikit-learn."""

import inspect
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, sparse
from scipy.sparse.linalg import aslinearoperator
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso, lasso_path

from admmhost import Param, TwoBlock, linop, loss, path, prox, solve

STEPS = np.diff(np.eye(10), axis=0)


def test_a_fused_huber_regression(diabetes):
    X, y = diabetes
    result = solve(X, y, loss.Huber(30), prox.L1(1), prox.L1(0.5).of(linop.Diff(10)), tol=1e-9)
    A = np.vstack([np.eye(10), STEPS / 2])

    def objective(v):  # the weights, the intercept, and bounds on |A @ w|
        r = np.abs(X @ v[:10] + v[10] - y)
        return np.where(r < 30, r * r / 2, 30 * (r - 15)).mean() + v[11:].sum()

    rows = np.block([[A, np.zeros((19, 1)), np.eye(19)], [-A, np.zeros((19, 1)), np.eye(19)]])
    best = optimize.minimize(objective, np.zeros(30), constraints=optimize.LinearConstraint(rows, 0), tol=1e-10)
    assert_allclose(result.objective, best.fun, rtol=1e-7)
    assert_allclose(result.objective, objective(np.r_[result.weights, result.intercept, np.abs(A @ result.weights)]))
    assert (result.status, result.gap_is_bound) == ("converged", True)
    assert result.gap <= 1e-9
    assert result.trace["objective"].min() == pytest.approx(result.objective)
    assert "a proven bound" in str(result)


@pytest.mark.parametrize(
    "operator",
    [
        STEPS,
        sparse.csr_matrix(STEPS),
        sparse.coo_array(STEPS),
        aslinearoperator(STEPS),
        linop.Stack(STEPS[:4], STEPS[4:]),
    ],
)
def test_forms_of_an_operator(diabetes, operator):
    expected = solve(*diabetes, loss.Squared(), prox.TV1D(2))
    assert_allclose(solve(*diabetes, loss.Squared(), prox.L1(2).of(operator)).objective, expected.objective, rtol=1e-5)


def test_every_method_by_name(diabetes, command):
    best = Lasso(5, tol=1e-12).fit(*diabetes)
    methods = re.findall(r"^\S+", command("methods"), re.MULTILINE)
    assert len(methods) > 5
    for name in methods:
        result = solve(*diabetes, loss.Squared(), prox.L1(5), solver=name, tol=0, max_passes=300)
        assert name in ("auto", result.solver)
        assert_allclose(result.weights, best.coef_, atol=3)


def test_a_signal_has_the_shape_of_y():
    y = np.random.default_rng(0).normal(size=(6, 4))
    u, s, vt = np.linalg.svd(y, full_matrices=False)
    result = solve(None, y, loss.Squared(), prox.Nuclear(s[2] / 6), tol=1e-12)
    assert_allclose(result.weights, u * np.maximum(s - s[2], 0) @ vt, atol=1e-5)
    assert_allclose(
        solve(None, y, loss.Squared(), prox.L1(9).of(linop.Grid(6, 4))).weights, np.full((6, 4), y.mean()), atol=1e-4
    )
    line = solve(None, [0, 1, np.nan, 3, 4], loss.Squared(), prox.L1(9).of(linop.Diff(5, 2)), prox.SquaredL2(1e-6))
    assert_allclose(line.weights, np.arange(5), atol=1e-3)


def test_a_colour_picture():
    picture = np.random.default_rng(0).random((4, 5, 3))
    flat = solve(None, picture, loss.Squared(), prox.IsotropicTV(9, 4, 5)).weights
    assert_allclose(flat, np.broadcast_to(picture.mean((0, 1)), picture.shape), atol=1e-3)


def test_a_problem_without_a_loss():
    draw = np.random.default_rng(0)
    A, b = draw.normal(size=(5, 12)), draw.normal(size=5)
    result = solve(None, None, prox.L1(1), prox.Equal(b).of(A), shape=12)
    assert_allclose(result.objective, optimize.linprog(np.ones(24), A_eq=np.hstack([A, -A]), b_eq=b).fun, rtol=1e-5)


def test_two_blocks_and_an_offset_in_a_penalty(diabetes):
    X, y = diabetes
    centre = np.arange(10.0)
    expected = np.linalg.solve(X.T @ X / len(y) + 3 * np.eye(10), X.T @ y / len(y) + 3 * centre)
    for term in prox.SquaredL2(3).minus(centre), TwoBlock(f1=loss.Quadratic(3), b=centre):
        assert_allclose(solve(X, y, loss.Squared(), term, tol=1e-11).weights, expected, atol=1e-3)


def test_text_labels_and_tasks(iris):
    X, y = iris
    result = solve(X, np.array(["u", "v", "w"])[y], loss.Softmax(), prox.L21(0.01))
    assert result.model.classes == ["u", "v", "w"]
    assert (result.model.predict(X).classes == y).mean() > 0.9
    tasks = solve(X[:, :2], X[:, 2], loss.Squared(), tasks=y, tol=1e-12)
    line = np.linalg.lstsq(np.c_[X[y == 1, :2], np.ones(50)], X[y == 1, 2], rcond=None)[0]
    assert_allclose(np.r_[tasks.weights[:, 1], tasks.intercept[1]], line, atol=1e-5)


def test_a_start_is_used(diabetes):
    terms = loss.Huber(10), prox.L1(0.1)
    cold = solve(*diabetes, *terms)
    assert solve(*diabetes, *terms, start=cold).passes < cold.passes / 2


def test_an_infeasible_problem_warns(diabetes):
    with pytest.warns(ConvergenceWarning, match="infeasible; no weights meet"):
        result = solve(*diabetes, loss.Squared(), prox.NonNegative(), prox.Equal([-1]).of(np.ones(10)))
    assert not result.converged


@pytest.mark.parametrize(
    "given",
    [{"terms": [loss.Squared(), prox.L1(1)]}, {"terms": [loss.Squared(), prox.L1(Param("t"))]}, {"objective": "lasso"}],
)
def test_the_lasso_path(diabetes, given):
    X, y = diabetes
    ours = path(X, y, *given.get("terms", ()), objective=given.get("objective"), count=20, ratio=0.01, tol=1e-12)
    _, weights, _ = lasso_path(X, y - y.mean(), alphas=ours.values, tol=1e-12, max_iter=10**5)
    assert_allclose(ours.values[[0, -1]], np.abs(X.T @ y).max() / len(y) * np.array([1, 0.01]))
    assert_allclose(ours.weights, weights.T, atol=1e-4)
    assert_array_equal(ours.weights[0], 0)
    assert_allclose(ours.model(-3).predict(X).values, X @ weights[:, -3] + y.mean(), atol=1e-3)
    assert set(ours.statuses) == {"converged"}


def test_a_param_inside_an_operator_or_a_formula(diabetes):
    t = Param("t")
    terms = loss.Formula("s*(z - y)*(z - y)", {"s": t / 2}), prox.L1(1).of(linop.Scaled(t, linop.Identity(10)))
    followed = path(*diabetes, *terms, values=[1, 4])
    assert_allclose(
        followed.objectives, [4, 1] * np.array(solve(*diabetes, loss.Squared(), prox.L1(1)).objective), rtol=1e-5
    )


def test_a_path_that_stops_short_warns_once(iris):
    with pytest.warns(ConvergenceWarning, match="of 5 fits.* as max_passes") as caught:
        path(*iris, loss.Softmax(), prox.L1(1), count=5, max_passes=2)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ([loss.Squared(), prox.L1(-1)], "prox.L1: mu must be 0 or more"),
        ([loss.Squared(), prox.L1(np.nan)], "NaN"),
        ([loss.Squared(), prox.L1(1).of(linop.Diff(7))], "7"),
        ([loss.Squared(), prox.L1(Param("t"))], 'needs params."t"'),
        ([loss.Squared(), loss.Absolute()], "only one loss"),
        ([prox.L1(1)], "data, but no loss"),
        ([loss.Squared(), linop.Diff(10)], "an operator is not a term"),
        ([loss.Squared(), TwoBlock(h1=loss.Squared())], "must be a prox.Penalty"),
        ([loss.Squared(), prox.L1(1).of(linop.Graph(10, [[0, 1.5]]))], "whole numbers"),
        ([loss.Squared(), prox.L1(1).of(linop.Graph(10, [0, 1]))], "two nodes"),
    ],
)
def test_bad_problems(diabetes, terms, message):
    with pytest.raises(ValueError, match=message):
        solve(*diabetes, *terms)


def test_arguments_of_every_type_arrive():
    v = np.array([3.0, -4, 1, 2])

    def nearest(penalty):  # the prox at v
        return solve(None, None, prox.SquaredL2(1).minus(v), penalty, shape=4, tol=1e-10).weights

    assert_allclose(nearest(prox.GroupLasso(1, 4, [np.arange(2), [3]])), [2.4, -3.2, 1, 1], atol=1e-4)
    assert_allclose(nearest(prox.Box(-np.inf, 1.5)), [1.5, -4, 1, 1.5], atol=1e-4)
    assert_allclose(nearest(prox.Between(upper=[0, 0, 0, np.inf])), [0, -4, 0, 2], atol=1e-4)
    assert_allclose(nearest(prox.EqualWhere(v > 2, np.full(4, 7))), [7, -4, 1, 2], atol=1e-4)
    assert_allclose(nearest(prox.L1(1).of(linop.Select(4, [1, 1]))), [3, -2, 1, 2], atol=1e-4)
    assert_allclose(nearest(prox.L1(1).of(linop.Graph(4, [(0, 1, 2)]))), [1, -2, 1, 2], atol=1e-4)


SAMPLES = {"float | Param": 1, "int": 2, "bool": True, "Text": "z*z", "Groups": [[0]], "OperatorLike": np.eye(2)}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("module", [loss, prox, linop])
def test_the_host_knows_the_whole_catalogue(module):
    """Most of these arguments are wrong, but it must be the atom's own check that says so."""
    for name in (name for name in module.__all__ if not name.startswith("Custom")):
        constructor = getattr(module, name)
        hints = [parameter.annotation for parameter in inspect.signature(constructor).parameters.values()]
        atom = constructor(*({} if "Numbers" in hint else SAMPLES.get(hint, [[0, 1]]) for hint in hints))
        terms = {loss: [atom], prox: [loss.Squared(), atom], linop: [loss.Squared()]}[module]
        try:
            solve(np.eye(2), [1, 2], *terms, *([prox.L1(1).of(atom)] if module is linop else []), max_passes=5)
        except ValueError as error:
            assert not any(fault in str(error) for fault in ("has no atom", "argument 1", "json:", "malformed")), name
