"""Prints the optima in classes_test.go, by three-operator splitting (Davis and Yin) until the point stops moving."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Prox = Callable[[Array, float], Array]
Penalty = tuple[Callable[[Array], float], Prox]

ROWS, FEATURES, CLASSES = 600, 62, 20
i, j = np.ogrid[:ROWS, :FEATURES]
labels = (i * i % 53 + i % 7) % CLASSES
X = np.maximum(
    np.sin((i + 1) * (j + 2) * 0.37 + i * i * 0.01)
    + 0.6 * np.sin((labels + 1) * (j + 1) * 0.9),
    0,
)
Y = np.eye(CLASSES)[labels[:, 0]]


def net(l1: float, l2: float = 0) -> Penalty:
    return (
        lambda w: l1 * np.abs(w).sum() + l2 / 2 * (w * w).sum(),
        lambda v, t: (v - np.clip(v, -t * l1, t * l1)) / (1 + t * l2),
    )


def nuclear(mu: float) -> Penalty:
    def prox(v: Array, t: float) -> Array:
        left, values, right = np.linalg.svd(v, full_matrices=False)
        return np.asarray(left * np.maximum(values - t * mu, 0) @ right)

    return lambda w: mu * np.linalg.norm(w, "nuc"), prox


def rows(mu: float) -> Penalty:
    return (
        lambda w: mu * np.linalg.norm(w, axis=1).sum(),
        lambda v, t: (
            v
            * (
                1
                - t * mu / np.maximum(np.linalg.norm(v, axis=1, keepdims=True), t * mu)
            )
        ),
    )


def optimum(
    first: Penalty, second: Penalty, intercept: bool = False, weighted: bool = False
) -> float:
    shares = i % 3 / ROWS if weighted else np.full((ROWS, 1), 1 / ROWS)
    x = X * (1 + j % 3 / 2) if weighted else X
    x = x - intercept * (shares * x).sum(axis=0)
    v, b, step = np.zeros((FEATURES, CLASSES)), np.zeros(CLASSES), 1.5
    while True:
        w = first[1](v, step)
        z = x @ w + b
        sums = np.exp(z).sum(axis=1, keepdims=True)
        slopes = shares * (np.exp(z) / sums - Y)
        move = second[1](2 * w - v - step * x.T @ slopes, step) - w
        v, b = v + move, b - intercept * step * slopes.sum(axis=0)
        if np.abs(move).max() < 1e-12:
            return float(
                (shares * (np.log(sums) - (z * Y).sum(axis=1, keepdims=True))).sum()
                + first[0](w)
                + second[0](w)
            )


print("both", optimum(net(0.003), nuclear(0.04)))
print("intercept", optimum(net(0.003), nuclear(0.04), intercept=True))
print("weighted", optimum(net(0.003), nuclear(0.04), intercept=True, weighted=True))
print("l1", optimum(net(0.006), net(0)))
print("nuclear", optimum(net(0), nuclear(0.06)))
print("groups", optimum(net(0.002, 0.001), rows(0.03), intercept=True))
