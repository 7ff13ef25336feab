"""The peers that run in Python. Each lays out its input, and returns a timed fit for any tolerance."""

from __future__ import annotations

import importlib
from typing import Any

import numpy as np
from peers import Array, Fit, timed
from scipy import optimize, sparse
from sklearn import linear_model

from family.problem import Problem

GLM_FAMILIES = {"squared": "gaussian", "logistic": "binomial", "softmax": "multinomial", "poisson": "poisson"}


def fitted(model: Any) -> Array:
    """The solution of an estimator in scikit-learn's style."""
    return np.column_stack([np.atleast_1d(model.intercept_), np.atleast_2d(model.coef_)]).T


def sklearn_cd(p: Problem, gram: bool) -> Fit:
    x, y, strength = p.columns.by_column(), p.y[:, 0], p.mu + p.l2
    common = {"copy_X": False, "max_iter": 10**7}

    def solve(tol: float) -> Array:
        if p.penalty == "rows":
            return fitted(linear_model.MultiTaskLasso(p.mu, tol=tol, **common).fit(x, p.y))
        if p.is_path:
            w = linear_model.lasso_path(x, y - y.mean(), alphas=p.strengths, precompute=gram, tol=tol, **common)[1]
            return np.vstack([np.full(len(p.strengths), y.mean()), w]).T
        model = linear_model.ElasticNet(strength, l1_ratio=p.mu / strength, precompute=gram, tol=tol, **common)
        return fitted(model.fit(x, y))

    return timed(solve)


def sklearn_logistic(p: Problem, solver: str) -> Fit:
    labels, strength = p.y.argmax(axis=1) if p.loss == "softmax" else p.y[:, 0], p.mu + p.l2
    model = linear_model.LogisticRegression(
        C=1 / (strength * len(labels)),
        l1_ratio=p.mu / strength,
        solver=solver,
        intercept_scaling=1000,  # liblinear penalises the intercept, and then hardly does
        max_iter=10**6,
        random_state=0,
    )
    return timed(lambda tol: fitted(model.set_params(tol=tol).fit(p.x, labels)))


def glum(p: Problem) -> Fit:
    regressor = importlib.import_module("glum").GeneralizedLinearRegressor
    x, strength = p.columns.by_column(), p.mu + p.l2
    y = (p.y[:, 0] + 1) / 2 if p.loss == "logistic" else p.y[:, 0]
    common = {"family": GLM_FAMILIES[p.loss], "alpha": strength, "l1_ratio": p.mu / strength}
    return timed(lambda tol: fitted(regressor(gradient_tol=tol, **common).fit(x, y)))


def lbfgsb(p: Problem) -> Fit:
    """SciPy's L-BFGS-B on the positive parts of w, and on the negative ones where they are allowed."""
    _, height, outputs = p.shape
    size, signed = (height - 1) * outputs, p.penalty != "nonnegative"
    lower = np.zeros(outputs + size * (2 if signed else 1))
    lower[:outputs] = -np.inf

    def weights(v: Array) -> Array:
        positive, negative = v[outputs:][:size], v[outputs:][size:]
        return (positive - negative if signed else positive).reshape(-1, outputs)

    def value_and_gradient(v: Array) -> tuple[float, Array]:
        w = weights(v)
        value, slopes = p.mean_loss(v[:outputs] + p.x @ w)
        smooth = ((slopes.T @ p.x).T + p.l2 * w).ravel()
        parts = [slopes.sum(axis=0), p.mu + smooth, *([p.mu - smooth] if signed else [])]
        return float(value + p.mu * v[outputs:].sum() + p.l2 * np.vdot(w, w) / 2), np.concatenate(parts)

    def solve(tol: float) -> Array:
        options = {"ftol": tol, "gtol": 0, "maxiter": 10**6, "maxfun": 10**6}
        start, bounds = np.zeros(len(lower)), optimize.Bounds(lower)
        v = optimize.minimize(value_and_gradient, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options).x
        return np.vstack([v[:outputs], weights(v)])

    return timed(solve)


def shrink_singular_values(v: Array, amount: float) -> Array:
    left, values, right = np.linalg.svd(v, full_matrices=False)
    return np.asarray(left * np.maximum(values - amount, 0) @ right)


def shrink_sorted(v: Array, amounts: Array) -> Array:
    falling = np.argsort(-np.abs(v[:, 0]))
    shrunk = np.empty_like(v)
    shrunk[falling, 0] = optimize.isotonic_regression(np.abs(v[falling, 0]) - amounts, increasing=False).x
    return np.copysign(np.maximum(shrunk, 0), v)


def fista(p: Problem) -> Fit:
    """FISTA with restarts for least squares on dense columns, since no package has SLOPE or the nuclear norm."""
    x, means, weights = p.x, p.y.mean(axis=0), p.slope_weights()
    rows, features = x.shape
    tall = features < rows

    def prox(v: Array, amount: float) -> Array:
        return shrink_singular_values(v, amount) if p.penalty == "nuclear" else shrink_sorted(v, amount * weights)

    def solve(tol: float) -> Array:
        gram, correlations = (x.T @ x if tall else x @ x.T) / rows, x.T @ (p.y - means) / rows
        lipschitz = sparse.linalg.eigsh(gram, 1, v0=np.arange(len(gram)) + 1.0, tol=1e-3)[0][0]
        w = extrapolated = np.zeros_like(correlations)
        since_restart = 0
        while True:
            gradient = (gram @ extrapolated if tall else x.T @ (x @ extrapolated) / rows) - correlations
            previous, w = w, prox(extrapolated - gradient / lipschitz, p.mu / lipschitz)
            move = w - extrapolated
            if np.linalg.norm(move) <= tol * np.linalg.norm(w):
                return np.vstack([means, w])
            since_restart = 0 if np.vdot(move, w - previous) < 0 else since_restart + 1
            extrapolated = w + since_restart / (since_restart + 3) * (w - previous)

    return timed(solve)


def clarabel(p: Problem) -> Fit:
    """CVXPY with Clarabel, for a signal under the squared loss."""
    cvxpy, differences, y = importlib.import_module("cvxpy"), p.differences(), p.y[:, 0]

    def solve(tol: float) -> Array:
        w = cvxpy.Variable(len(y))
        goal = cvxpy.Minimize(cvxpy.sum_squares(w - y) / 2 + len(y) * p.mu * cvxpy.norm1(differences @ w))
        cvxpy.Problem(goal).solve("CLARABEL", **dict.fromkeys(["tol_gap_abs", "tol_gap_rel", "tol_feas"], tol))
        return np.concatenate([[0], w.value])

    return timed(solve)
