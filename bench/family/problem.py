"""A problem of one family, and the objective by which both sides are judged."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import peers
from peers import Array
from scipy import sparse, special

SIGNAL_PENALTIES = ("chain", "grid", "trend")


@dataclass(frozen=True)
class Columns:
    """The features, each a dense array or a CSR matrix."""

    raw: Any  # what admmhost reads
    standard: Any  # what a peer gets: (raw - centre) / deviation
    centre: Array  # zeros where the matrix is sparse
    deviation: Array

    def by_column(self) -> Any:
        x = self.standard
        return x.tocsc() if sparse.issparse(x) else np.asfortranarray(x)


@dataclass(frozen=True)
class Problem:
    """mean loss(b + x w, y) + mu penalty(w) + l2 |w|^2 / 2, at each of some strengths mu.

    Solutions are an array of strengths x (1 + features) x outputs, with b before w.
    A signal has the identity for x, and b = 0.
    """

    columns: Columns
    y: Array  # a column an output
    loss: str
    penalty: str
    strengths: Array
    l2: float
    group: int  # the columns in a group

    @property
    def x(self) -> Any:
        return self.columns.standard

    @property
    def mu(self) -> float:
        return float(self.strengths[-1])

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.strengths), 1 + self.x.shape[1], self.y.shape[1]

    @property
    def is_path(self) -> bool:
        return len(self.strengths) > 1

    @property
    def is_signal(self) -> bool:
        return self.penalty in SIGNAL_PENALTIES

    @property
    def side(self) -> int:
        """That of a square picture."""
        return math.isqrt(len(self.y))

    def block_norms(self, w: Array) -> Array:
        """The norms of the entries, rows or groups that the penalty adds up."""
        entries = 1 if self.penalty == "l1" else self.group * w.shape[1]
        return np.asarray(np.linalg.norm(w.reshape(-1, entries), axis=1))

    def threshold(self) -> float:
        """The least mu that leaves w at 0, under a canonical link and a sum of block norms."""
        residual = (self.y - self.y.mean(axis=0)) / (2 if self.loss == "logistic" else 1)
        return float(self.block_norms(self.x.T @ residual / len(self.y)).max())

    def slope_weights(self) -> Array:
        """Benjamini and Hochberg's, for a false discovery rate of 0.1, starting at 1."""
        features = self.x.shape[1]
        quantiles = special.erfcinv(0.1 * np.arange(1, features + 1) / features)
        return np.asarray(quantiles / quantiles[0])

    def differences(self) -> Any:
        """The matrix whose image a signal's penalty takes the l1 norm of."""
        if self.penalty == "trend":
            return sparse.diags([1.0, -2.0, 1.0], [0, 1, 2], (len(self.y) - 2, len(self.y)), "csr")
        n = self.side if self.penalty == "grid" else len(self.y)
        steps = sparse.diags([-1.0, 1.0], [0, 1], (n - 1, n), "csr")
        if self.penalty == "chain":
            return steps
        return sparse.vstack([sparse.kron(sparse.identity(n), steps), sparse.kron(steps, sparse.identity(n))], "csr")

    def mean_loss(self, z: Array) -> tuple[float, Array]:
        """The mean loss at the margins z, and its derivative in them."""
        rows = len(self.y)
        if self.loss == "huber":
            return float(special.huber(1, z - self.y).sum() / rows), (z - self.y).clip(-1, 1) / rows
        if self.loss == "poisson":
            rate = np.exp(z)
            return float((rate - self.y * z).sum() / rows), (rate - self.y) / rows
        return peers.Problem(self.x, self.y, self.loss, 0).mean_loss(z)

    def penalty_at(self, w: Array) -> float:
        if self.is_signal:
            return float(np.abs(self.differences() @ w).sum())
        match self.penalty:
            case "nonnegative":
                return 0
            case "nuclear":
                return float(np.linalg.norm(w, "nuc"))
            case "slope":
                return float(-np.sort(-np.abs(w[:, 0])) @ self.slope_weights())
        return float(self.block_norms(w).sum())

    def objectives(self, solutions: Array) -> Array:
        """The objective at each strength, or infinity. Weights are first made feasible."""
        values = []
        for mu, solution in zip(self.strengths, solutions, strict=True):
            b, w = solution[0], solution[1:]
            if self.penalty == "nonnegative":
                w = np.maximum(w, 0)
            values.append(self.mean_loss(b + self.x @ w)[0] + mu * self.penalty_at(w) + self.l2 * np.vdot(w, w) / 2)
        return np.where(np.isfinite(values), values, np.inf)
