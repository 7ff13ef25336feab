"""The standard problems of scripts/, on generated data of any size, and as CVXPY states them.

scripts.py times them on large inputs, and scripts/optima.py stores the small ones with their optima.
"""

import io
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import cvxpy as cp
import numpy as np
from scipy import sparse

Random = np.random.Generator


@dataclass
class Instance:
    """A data file's name and bytes, the params that go with it, and the same problem for CVXPY."""

    file: str
    content: bytes
    variable: cp.Variable
    objective: cp.Expression
    constraints: list[cp.Constraint] = field(default_factory=list)
    params: dict[str, float] = field(default_factory=dict)
    # CVXPY minimises the objective times this, as it is slower and less accurate on a tiny one.
    scale: float = 1.0


@dataclass
class Case:
    """A folder of scripts/, with the size of its own data, a size that takes CVXPY seconds, and the solver for that."""

    script: str
    make: Callable[[Random, int], Instance]
    small: int
    large: int
    solver: str

    def instance(self, size: int) -> Instance:
        return self.make(np.random.default_rng(1), size)


def table(values: np.ndarray, header: str = "") -> bytes:
    text = io.StringIO()
    np.savetxt(text, values, fmt="%.12g", delimiter=",", header=header, comments="")
    return text.getvalue().replace("nan", "NA").encode()


def names(prefix: str, count: int) -> str:
    return ",".join(f"{prefix}{j + 1}" for j in range(count))


def png(grey: np.ndarray) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    head = struct.pack(">IIBBBBB", grey.shape[1], grey.shape[0], 8, 0, 0, 0, 0)
    lines = b"".join(b"\0" + line.tobytes() for line in grey)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", head) + chunk(b"IDAT", zlib.compress(lines)) + chunk(b"IEND", b"")


def low_rank(random: Random, rows: int) -> np.ndarray:
    """Has two columns for three rows, and exactly a small rank."""
    rank, cols = 2 + rows // 50, 2 * rows // 3
    return np.round(random.normal(size=(rows, rank)).round(1) @ random.normal(size=(rank, cols)).round(1), 2)


def robust_pca(random: Random, rows: int) -> Instance:
    m = low_rank(random, rows)
    m += (random.random(m.shape) < 0.05) * random.uniform(-20, 20, m.shape).round(2)
    low = cp.Variable(m.shape)
    return Instance("matrix.csv", table(m), low, cp.normNuc(low) + cp.sum(cp.abs(low - m)) / np.sqrt(rows))


def matrix_completion(random: Random, rows: int) -> Instance:
    m = low_rank(random, rows)
    seen = random.random(m.shape) < 0.55
    x = cp.Variable(m.shape)
    return Instance("matrix.csv", table(np.where(seen, m, np.nan)), x, cp.normNuc(x), [x[seen] == m[seen]])


def graphical_lasso(random: Random, columns: int) -> Instance:
    samples = random.normal(size=(4 * columns, columns))
    for j in range(1, columns):
        samples[:, j] += 0.6 * samples[:, random.integers(j)]
    samples = samples.round(3)
    theta, s = cp.Variable((columns, columns), symmetric=True), np.cov(samples.T, bias=True)
    penalty = 0.2 * cp.sum(cp.abs(cp.multiply(1 - np.eye(columns), theta)))
    objective = -cp.log_det(theta) + cp.sum(cp.multiply(s, theta)) + penalty
    return Instance("samples.csv", table(samples, names("x", columns)), theta, objective)


def isotropic_tv(random: Random, side: int) -> Instance:
    (i, j), picture = np.mgrid[:side, :side] / side, np.full((side, side), 0.3)
    for _ in range(12):
        picture[np.hypot(i - random.random(), j - random.random()) < random.uniform(0.05, 0.25)] = random.uniform(0.2, 0.8)
    grey = np.clip(255 * (picture + 0.1 * random.normal(size=picture.shape)), 0, 255).round().astype(np.uint8)
    step = sparse.diags([np.r_[-np.ones(side - 1), 0], np.ones(side - 1)], [0, 1])
    x, eye = cp.Variable(side * side), sparse.identity(side)
    lengths = cp.norm(cp.vstack([sparse.kron(eye, step) @ x, sparse.kron(step, eye) @ x]), axis=0)
    objective = (cp.sum_squares(x - grey.ravel() / 255) / 2 + 0.1 * cp.sum(lengths)) / side**2
    return Instance("noisy.png", png(grey), x, objective, scale=side**2)


def sparse_system(random: Random, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Has three columns a row, and a solution with a nonzero for every six rows."""
    a, truth = random.normal(size=(rows, 3 * rows)).round(2), np.zeros(3 * rows)
    truth[random.choice(3 * rows, rows // 6, replace=False)] = random.normal(0, 3, rows // 6).round(1)
    return a, np.round(a @ truth, 3)


def basis_pursuit(random: Random, rows: int) -> Instance:
    a, b = sparse_system(random, rows)
    w = cp.Variable(3 * rows)
    return Instance("measurements.csv", table(np.c_[a, b], names("a", 3 * rows) + ",b"), w, cp.norm1(w), [a @ w == b])


def sqrt_lasso(random: Random, rows: int) -> Instance:
    x, y = sparse_system(random, rows)
    y, w, mu = np.round(y + random.normal(size=rows), 3), cp.Variable(3 * rows), round(1.5 / np.sqrt(rows), 4)
    objective = cp.norm2(x @ w - y) / np.sqrt(rows) + mu * cp.norm1(w)
    return Instance("regression.csv", table(np.c_[x, y], names("x", 3 * rows) + ",y"), w, objective, params={"mu": mu})


def portfolio(random: Random, assets: int) -> Instance:
    periods = max(3 * assets // 2, 60)
    factors = random.normal(size=(periods, 4)) @ random.normal(0.5, 0.5, (4, assets))
    returns = np.round(0.01 + 0.02 * factors + random.uniform(0.02, 0.08, assets) * random.normal(size=(periods, assets)), 4)
    w, sigma = cp.Variable(assets), cp.psd_wrap(np.cov(returns.T, bias=True))
    objective = 10 / 2 * cp.quad_form(w, sigma) - returns.mean(0) @ w
    return Instance("returns.csv", table(returns, names("asset", assets)), w, objective, [w >= 0, cp.sum(w) == 1], scale=100)


def uneven_trend(random: Random, rows: int) -> Instance:
    t = np.cumsum(0.1 + random.exponential(size=rows)).round(2)
    corners = np.linspace(0, t[-1], 4 + rows // 200)
    y = np.round(np.interp(t, corners, random.normal(0, 2, len(corners))) + random.normal(0, 0.3, rows), 3)
    w, mu = cp.Variable(rows), 15 / rows
    objective = cp.sum_squares(w - y) / (2 * rows) + mu * cp.norm1(cp.diff(cp.multiply(1 / np.diff(t), cp.diff(w))))
    return Instance("series.csv", table(np.c_[t, y], "time,y"), w, objective, params={"mu": mu}, scale=rows)


CASES = [
    Case("robust-pca", robust_pca, 45, 150, "SCS"),
    Case("matrix-completion", matrix_completion, 45, 165, "SCS"),
    Case("graphical-lasso", graphical_lasso, 12, 100, "SCS"),
    Case("isotropic-tv", isotropic_tv, 64, 192, "CLARABEL"),
    Case("basis-pursuit", basis_pursuit, 24, 750, "SCS"),
    Case("sqrt-lasso", sqrt_lasso, 25, 600, "SCS"),
    Case("portfolio", portfolio, 10, 2000, "CLARABEL"),
    Case("uneven-trend", uneven_trend, 150, 100_000, "CLARABEL"),
]
