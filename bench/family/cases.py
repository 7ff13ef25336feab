"""Turns a case of families.json into its problem, from a data file or a seed."""

from __future__ import annotations

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import peers
from peers import Array
from scipy import sparse
from sklearn import datasets

from family.problem import SIGNAL_PENALTIES, Columns, Problem

Case = dict[str, Any]


def picture(random: np.random.Generator, side: int) -> Array:
    """Thirty discs, each of one shade."""
    down, across = np.indices((side, side)) / side
    shades = np.zeros((side, side))
    for row, column, radius, shade in random.uniform([0, 0, 0.02, 0], [1, 1, 0.2, 1], (30, 4)):
        shades[np.hypot(down - row, across - column) < radius] = shade
    return shades.ravel()


def noisy_signal(penalty: str, seed: int, size: int) -> Array:
    """A picture, or 100 pieces that are straight for a trend and level for a chain."""
    random = np.random.default_rng(seed)
    if penalty == "grid":
        clean = picture(random, size)
    else:
        knots = np.sort(random.uniform(0, size, 100))
        levels, times = random.uniform(size=100), np.arange(size)
        clean = np.interp(times, knots, levels) if penalty == "trend" else levels[np.searchsorted(knots, times) - 1]
    return clean + 0.1 * random.normal(size=len(clean))


def true_weights(random: np.random.Generator, case: Case) -> Array:
    features, group, outputs = case["generate"]["columns"], case.get("size", 1), case.get("outputs", 1)
    matters = random.permutation(features // group) < case["generate"]["support"]
    w = random.normal(size=(features, outputs))
    w[~np.repeat(matters, group)] = 0
    if case["penalty"] == "nuclear":
        rank = 5
        return w[:, :rank] @ random.normal(size=(rank, outputs))
    return np.abs(w) if case["penalty"] == "nonnegative" else w


def noisy_targets(random: np.random.Generator, loss: str, z: Array) -> Any:
    """Targets for margins z of unit variance."""
    match loss:
        case "squared":
            return z + 0.5 * random.normal(size=z.shape)
        case "huber":
            return 3 * z + random.standard_t(2, z.shape)
        case "logistic":
            return 1 + 3 * z + random.logistic(size=z.shape) > 0
        case "softmax":
            return (3 * z + random.gumbel(size=z.shape)).argmax(axis=1)
        case "poisson":
            return random.poisson(np.exp(1 + 0.7 * z))
    raise ValueError(f"no targets can be generated for the loss {loss!r}")


def generate(case: Case) -> tuple[Any, Any]:
    """Neighbouring columns have correlation rho, and each has an offset and a unit of its own."""
    seed, rows, features, rho = (case["generate"][key] for key in ("seed", "rows", "columns", "rho"))
    random = np.random.default_rng(seed)
    x = random.normal(size=(features, rows)).T
    for j in range(1, features):
        x[:, j] = rho * x[:, j - 1] + math.sqrt(1 - rho**2) * x[:, j]
    z = x @ true_weights(random, case)
    offsets, units = random.normal(size=features), random.lognormal(size=features)
    return (x + offsets) * units, noisy_targets(random, case["loss"], z / z.std())


def read(root: Path, case: Case) -> tuple[Any, Any]:
    path = root / case["data"]
    if "labels" in case:
        return peers.read_idx(path), peers.read_idx(root / case["labels"])
    if ".csv" in path.name:
        table, targets = np.loadtxt(path, delimiter=",", skiprows=1), case.get("targets", [0])
        return np.delete(table, targets, axis=1), table[:, targets]
    x, y = datasets.load_svmlight_file(path, zero_based=False)
    return x, y


def encode(case: Case, labels: Any) -> Array:
    y: Array = np.asarray(labels, float).reshape(len(labels), -1)
    if case["loss"] == "softmax":
        return np.asarray(y == np.unique(y), float)
    if case["loss"] == "logistic" or "positive" in case:
        least, greatest = case.get("positive", [1, 1])
        y = np.where((y >= least) & (y <= greatest), 1.0, -1.0)
    # glmnet rescales the targets of least squares, which would change its elastic net.
    return y / y.std(axis=0) if case["loss"] == "squared" else y


def standardise(x: Any) -> Columns:
    """Constant columns are dropped. Sparse ones are not centred, which the intercept makes up for."""
    if not sparse.issparse(x):
        raw = np.ascontiguousarray(x[:, np.ptp(x, axis=0) > 0])
        centre, deviation = raw.mean(axis=0), raw.std(axis=0)
        return Columns(raw, (raw - centre) / deviation, centre, deviation)
    variance = np.ravel(x.multiply(x).mean(axis=0)) - np.ravel(x.mean(axis=0)) ** 2
    raw, deviation = sparse.csr_matrix(x[:, variance > 0]).sorted_indices(), np.sqrt(variance[variance > 0])
    parts = raw.data / deviation[raw.indices], raw.indices.astype("i4"), raw.indptr.astype("i4")
    return Columns(raw, sparse.csr_matrix(parts, raw.shape), np.zeros(len(deviation)), deviation)


def load(root: Path, case: Case) -> Problem:
    if case["penalty"] in SIGNAL_PENALTIES:
        y = noisy_signal(case["penalty"], **case["generate"])[:, None]
        identity = sparse.identity(len(y), format="csr")
        columns = Columns(identity, identity, np.zeros(len(y)), np.ones(len(y)))
    else:
        x, labels = generate(case) if "generate" in case else read(root, case)
        columns, y = standardise(x), encode(case, labels)
    strengths = np.array([case.get("mu", 0)], float)
    p = Problem(columns, y, case["loss"], case["penalty"], strengths, case.get("l2", 0), case.get("size", 1))
    if "path" in case:
        return replace(p, strengths=np.geomspace(p.threshold(), p.mu, case["path"]))
    return p
