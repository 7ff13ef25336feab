"""The generated inputs of features.py, in memory and as files."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

Random = np.random.Generator
Made = tuple[Any, Any]
"""Features, and the margins that targets are drawn from. A matrix that is the signal has none."""


@dataclass
class Input:
    X: Any
    y: Any
    flags: list[Any]


def margins(random: Random, X: Any) -> Any:
    z = X @ (random.normal(size=X.shape[1]) * (random.random(X.shape[1]) < 30 / X.shape[1]))
    return (z - z.mean()) / z.std()


def correlated(random: Random, rows: int, columns: int) -> Made:
    X = random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(rows, 1))
    return X, margins(random, X)


def gaps(random: Random, large: bool) -> Made:
    X, z = FEATURES["dense"](random, large)
    return np.where(random.random(X.shape) < 0.005, np.nan, X), z


def words(random: Random, large: bool) -> Made:
    rows, columns, stored = (50_000, 20_000, 40) if large else (800, 1500, 15)
    at = np.repeat(np.arange(rows), stored), (columns * random.random(rows * stored) ** 3).astype(int)
    X = sparse.csr_array((random.random(rows * stored), at), shape=(rows, columns))
    z = X[:, :300] @ random.normal(size=300)
    return X, (z - z.mean()) / z.std()


def levels(random: Random, large: bool) -> Made:
    rows, counts = (100_000, (3, 12, 50, 400, 2500)) if large else (600, (2, 3, 5, 12, 40))
    X, z = correlated(random, rows, 4)
    frame = pd.DataFrame(X.round(3), columns=list("abcd"))
    for count in counts:
        codes = (count * random.random(rows) ** 2).astype(int)
        frame[f"of{count}"] = pd.Categorical.from_codes(codes, [f"level{k}" for k in range(count)])
        z = z + 0.5 * random.normal(size=count)[codes]
    return frame, (z - z.mean()) / z.std()


def picture(random: Random, large: bool, hole: bool = False) -> Made:
    side = 300 if large else 40
    (i, j), grey = np.mgrid[:side, :side] / side, np.full((side, side), 0.4)
    for _ in range(15):
        grey[np.hypot(i - random.random(), j - random.random()) < random.uniform(0.05, 0.3)] = random.random()
    return np.where(hole & (np.hypot(i - 0.4, j - 0.5) < 0.2), np.nan, grey + 0.1 * random.normal(size=grey.shape)), None


def low_rank(random: Random, large: bool, seen: float = 1) -> Made:
    rows, columns, rank = (700, 200, 8) if large else (50, 20, 2)
    M = random.normal(size=(rows, rank)) @ random.normal(size=(rank, columns)) + 0.3 * random.standard_t(2, (rows, columns))
    return np.where(random.random(M.shape) < seen, M, np.nan), None


FEATURES: dict[str, Callable[[Random, bool], Made]] = {
    "dense": lambda random, large: correlated(random, *((150_000, 60) if large else (400, 12))),
    "wide": lambda random, large: correlated(random, *((400, 10_000) if large else (60, 300))),
    "gaps": gaps,
    "sparse": words,
    "levels": levels,
    "parquet": levels,
    "picture": picture,
    "hole": lambda random, large: picture(random, large, hole=True),
    "low rank": low_rank,
    "ratings": lambda random, large: low_rank(random, large, seen=0.3),
}

TARGETS: dict[str, Callable[[Random, Any], Any]] = {
    "number": lambda random, z: z + 0.5 * random.standard_t(4, len(z)),
    "class": lambda random, z: (random.random(len(z)) < expit(3 * z - 1)).astype(int),
    "classes": lambda random, z: np.argmax(np.outer(z, [-2, -1, 0, 1, 2]) + random.gumbel(size=(len(z), 5)), axis=1),
    "share": lambda random, z: random.binomial(10, expit(z)) / 10,
    "count": lambda random, z: random.poisson(np.exp(z / 2)),
    "amount": lambda random, z: random.gamma(2, np.exp(z / 2)),
    "survival": lambda random, z: np.c_[np.ceil(100 * random.exponential(np.exp(-z))), random.random(len(z)) < 0.6],
}


@cache
def features(name: str, large: bool, folder: Path) -> tuple[Any, Any, Path]:
    X, z = FEATURES[name](np.random.default_rng(7), large)
    folder.mkdir(parents=True, exist_ok=True)
    if name == "parquet":
        file, write = folder / "levels.parquet", X.to_parquet
    elif name == "levels":
        file, write = folder / "levels.csv", lambda file: X.to_csv(file, index=False)
    elif name == "sparse":
        file, write = folder / "sparse.npz", lambda file: sparse.save_npz(file, X, compressed=False)
    else:
        file, write = folder / f"{name}.npy", lambda file: np.save(file, X)
    if not file.exists():
        write(file)
    return X, z, file


def make(name: str, target: str | None, large: bool, folder: Path) -> Input:
    X, z, file = features(name, large, folder)
    if target is None:
        return Input(X, None, ["--data", file])
    y, labels = TARGETS[target](np.random.default_rng(8), z), folder / f"{name}-{target}.npy"
    np.save(labels, y)
    return Input(X, y, ["--data", file, "--labels", labels])
