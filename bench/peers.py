#!/usr/bin/env python3
"""Time existing solvers on the cases of cases.json.

    peers.py DATA_FOLDER CASE [--gap 1e-6] [--threads N] [--peer NAME] [--cap 90] [--json]

A peer's own tolerance is swept from loose to tight in half decades, each fit starting from zero.
The time reported is that of the first fit with (F - F*) / F* <= gap. It covers the fit alone:
imports, reading the data and converting it to the peer's preferred layout are left out.
"""

from __future__ import annotations

import argparse
import gzip
import importlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import asdict, dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse, special
from sklearn import datasets, linear_model, preprocessing
from threadpoolctl import threadpool_limits

HERE = Path(__file__).resolve().parent
TOLERANCES = [float(f"{digit}e-{power}") for power in range(1, 15) for digit in (3, 1)]
Array = NDArray[np.float64]


# Problems


@dataclass(frozen=True)
class Problem:
    """mean(loss(x w, y)) + l1 |w|_1 + fused |graph w|_1 + nuclear |w|_*, with no intercept."""

    x: Any  # CSR matrix or dense array, rows of unit norm
    y: Array  # -1/+1, or one-hot rows for softmax
    loss: str  # "squared", "logistic" or "softmax"
    l1: float
    fused: float = 0.0
    graph: Any = None
    nuclear: float = 0.0

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.x.shape[1], *self.y.shape[1:])

    @property
    def only_l1(self) -> bool:
        return not (self.fused or self.nuclear)

    def columns(self) -> Any:
        return self.x.tocsc() if sparse.issparse(self.x) else np.asfortranarray(self.x)

    def mean_loss(self, z: Array) -> tuple[float, Array]:
        """The mean loss at predictions z, and its derivative in z."""
        y, n = self.y, len(self.y)
        if self.loss == "squared":
            return float(np.sum((z - y) ** 2)) / (2 * n), (z - y) / n
        if self.loss == "logistic":
            return -float(special.log_expit(y * z).mean()), -y * special.expit(-y * z) / n
        log_p = special.log_softmax(z, axis=1)
        return -float(np.sum(y * log_p)) / n, (np.exp(log_p) - y) / n

    def loss_and_gradient(self, w: Array) -> tuple[float, Array]:
        value, dz = self.mean_loss(self.x @ w)
        return value, (dz.T @ self.x).T

    def objective(self, w: Array) -> float:
        value = self.mean_loss(self.x @ w)[0] + self.l1 * np.abs(w).sum()
        if self.fused:
            value += self.fused * np.abs(self.graph @ w).sum()
        if self.nuclear:
            value += self.nuclear * np.linalg.norm(w, "nuc")
        return float(value)


def read_idx(path: Path) -> Array:
    raw = gzip.decompress(path.read_bytes())
    rows = int.from_bytes(raw[4:8], "big")
    return np.frombuffer(raw, np.uint8, offset=4 + 4 * raw[3]).reshape(rows, -1).astype(float)


def load(root: Path, case: dict[str, Any]) -> Problem:
    x: Any
    if "labels" in case:
        x = sparse.csr_matrix(read_idx(root / case["data"]))  # MNIST is 81% zeros
        y = read_idx(root / case["labels"]).ravel()
    elif ".csv" in case["data"]:
        table = np.loadtxt(root / case["data"], delimiter=",", skiprows=int(case.get("header", True)))
        target = case.get("target", 0)
        x, y = np.delete(table, [target, *case.get("ignore", [])], axis=1), table[:, target]
    else:
        x, y = datasets.load_svmlight_file(root / case["data"], zero_based=False)
        x = sparse.csr_matrix((x.data, x.indices.astype("i4"), x.indptr.astype("i4")), x.shape)
    if case["loss"] == "softmax":
        y = (y[:, None] == np.unique(y)).astype(float)
    elif not case.get("regression"):
        y = np.where(np.isin(y, case.get("positive_labels", [1])), 1.0, -1.0)
    graph = None
    if "edges" in case:
        edges = np.loadtxt(root / case["edges"], dtype=int) - 1
        eye = sparse.identity(x.shape[1], format="csr")
        graph = eye[edges[:, 0]] - eye[edges[:, 1]]
    x = preprocessing.normalize(x, copy=False)
    return Problem(x, y, case["loss"], graph=graph, **case["penalties"])


# Peers. Each prepares its input and returns a function from a tolerance to a timed solution.

Fit = Callable[[float], tuple[Array, float, float]]  # solution, wall seconds, CPU seconds


def timed(solve: Callable[[float], Any]) -> Fit:
    def fit(tol: float) -> tuple[Array, float, float]:
        wall, cpu = time.perf_counter(), time.process_time()
        w = solve(tol)
        return w, time.perf_counter() - wall, time.process_time() - cpu

    return fit


def sklearn_cd(p: Problem, gram: bool = False) -> Fit:
    x = p.x.toarray(order="F") if gram and sparse.issparse(p.x) else p.columns()
    options = {"fit_intercept": False, "precompute": gram, "copy_X": False, "max_iter": 10**7}
    return timed(lambda tol: linear_model.Lasso(p.l1, tol=tol, **options).fit(x, p.y).coef_)


def sklearn_logistic(p: Problem, solver: str) -> Fit:
    options = {"l1_ratio": 1.0, "fit_intercept": False, "max_iter": 10**6, "random_state": 0}
    model = linear_model.LogisticRegression(C=1 / (p.l1 * len(p.y)), solver=solver, **options)
    return timed(lambda tol: model.set_params(tol=tol).fit(p.x, p.y).coef_)


def glum(p: Problem) -> Fit:
    import tabmat
    from glum import GeneralizedLinearRegressor

    x = p.columns()
    if sparse.issparse(x) and x.nnz < 0.15 * x.shape[0] * x.shape[1]:
        x = tabmat.SparseMatrix(x)
    else:
        x = tabmat.DenseMatrix(x.toarray() if sparse.issparse(x) else x)
    family, y = ("normal", p.y) if p.loss == "squared" else ("binomial", (p.y + 1) / 2)
    options = {"family": family, "alpha": p.l1, "l1_ratio": 1, "fit_intercept": False}
    return timed(lambda tol: GeneralizedLinearRegressor(gradient_tol=tol, **options).fit(x, y).coef_)


GLMNET = """
suppressMessages(library(glmnet))
a <- commandArgs(TRUE); n <- as.integer(a[2]); d <- as.integer(a[3]); mu <- as.numeric(a[4])
get <- function(f, type) readBin(file.path(a[1], f), type, file.size(file.path(a[1], f)) / 4)
y <- get("y", "double")
x <- if (file.exists(file.path(a[1], "i"))) {
  sparseMatrix(i = get("i", "integer"), p = get("p", "integer"), x = get("x", "double"),
               dims = c(n, d), index1 = FALSE)
} else matrix(get("x", "double"), n, d)
top <- max(abs(crossprod(x, y))) / n / if (a[5] == "binomial") 2 else 1
lambda <- rev(exp(seq(log(mu), log(top), length.out = as.integer(a[6]))))
unlink(a[1], recursive = TRUE); cat("ready\\n"); input <- file("stdin", "r")
while (length(tol <- readLines(input, 1))) {
  gc(); cpu <- proc.time(); wall <- Sys.time()
  fit <- glmnet(x, y, a[5], lambda = lambda, standardize = FALSE, intercept = FALSE,
                control = list(thresh = as.numeric(tol), maxit = 1e8, fdev = 0, devmax = 1))
  took <- c(as.numeric(Sys.time() - wall, units = "secs"), sum((proc.time() - cpu)[1:2]))
  cat(sprintf("%.17g", c(took, fit$beta[, ncol(fit$beta)])), "\\n")
}
"""


def glmnet(p: Problem, lambdas: int) -> Fit:
    """R's glmnet in one long-lived process, at one lambda or down a path that ends there."""
    x, folder = p.columns(), Path(tempfile.mkdtemp())
    parts = {"x": x.data, "i": x.indices, "p": x.indptr} if sparse.issparse(x) else {"x": x.T}
    for name, array in {**parts, "y": p.y}.items():
        array.tofile(folder / name)
    family = "gaussian" if p.loss == "squared" else "binomial"
    rscript = Path(sys.executable).with_name("Rscript")
    (folder / "fit.R").write_text("{" + GLMNET + "}")
    command = [str(a) for a in (rscript, folder / "fit.R", folder, *x.shape, p.l1, family, lambdas)]
    r = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def reply() -> str:
        if not (r.stdout and (line := r.stdout.readline())):
            raise RuntimeError("R stopped")
        return str(line)

    def fit(tol: float) -> tuple[Array, float, float]:
        print(tol, file=r.stdin, flush=True)
        wall, cpu, *w = map(float, reply().split())
        return np.array(w), wall, cpu

    reply()
    return fit


def cvxpy(p: Problem, solver: str) -> Fit:
    cp: Any = importlib.import_module("cvxpy")

    def solve(tol: float) -> Any:
        w = cp.Variable(p.shape)
        if p.loss == "squared":
            total = cp.sum_squares(p.x @ w - p.y) / 2
        else:
            total = cp.sum(cp.logistic(-cp.multiply(p.y, p.x @ w)))
        n = len(p.y)
        total += n * p.l1 * cp.norm1(w)
        if p.fused:
            total += n * p.fused * cp.norm1(p.graph @ w)
        names = ["eps_abs", "eps_rel"]
        if solver == "CLARABEL":
            names = ["tol_gap_abs", "tol_gap_rel", "tol_feas"]
        cp.Problem(cp.Minimize(total)).solve(solver, **dict.fromkeys(names, tol))
        return w.value

    return timed(solve)


def lbfgsb(p: Problem) -> Fit:
    """L-BFGS-B on w = u - v, u, v >= 0. The nuclear norm is smooth where w has full rank."""
    size = int(np.prod(p.shape))

    def value_and_gradient(uv: Array) -> tuple[float, Array]:
        w = (uv[:size] - uv[size:]).reshape(p.shape)
        value, g = p.loss_and_gradient(w)
        if p.nuclear and w.any():
            u, s, vt = np.linalg.svd(w, full_matrices=False)
            value, g = value + p.nuclear * s.sum(), g + p.nuclear * (u * (s > 1e-12 * s[0])) @ vt
        return value + p.l1 * uv.sum(), p.l1 + np.concatenate([g.ravel(), -g.ravel()])

    def solve(tol: float) -> Array:
        uv = optimize.minimize(
            value_and_gradient,
            np.zeros(2 * size),
            method="L-BFGS-B",
            jac=True,
            bounds=optimize.Bounds(0, np.inf),
            options={"ftol": tol, "gtol": 0, "maxiter": 10**6, "maxfun": 10**6},
        ).x
        return np.reshape(uv[:size] - uv[size:], p.shape)

    return timed(solve)


def newton_qp(p: Problem) -> Fit:
    """Proximal Newton with Clarabel on each subproblem: a baseline written here, not a package."""
    import clarabel

    n, d = p.x.shape
    a = p.l1 * sparse.identity(d)
    if p.fused:
        a = sparse.vstack([a, p.fused * p.graph])
    m = a.shape[0]
    bounds = sparse.bmat([[a / p.l1, -sparse.identity(m)], [-a / p.l1, -sparse.identity(m)]], "csc")
    cones = [clarabel.NonnegativeConeT(2 * m)]
    dense = p.x.toarray() if sparse.issparse(p.x) else p.x

    def hessian(w: Array) -> Any:
        scaled = dense
        if p.loss == "logistic":
            s = special.expit(p.x @ w)
            scaled = dense * np.sqrt(s * (1 - s))[:, None]
        return scaled.T @ scaled / n

    def solve(tol: float) -> Any:
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        settings.tol_gap_abs = settings.tol_gap_rel = max(min(tol / 100, 1e-6), 1e-14)
        w = np.zeros(d)
        value = p.objective(w)
        while True:
            h = hessian(w)
            quadratic = sparse.block_diag([sparse.triu(h / p.l1), sparse.csc_matrix((m, m))], "csc")
            linear = np.concatenate([(p.loss_and_gradient(w)[1] - h @ w) / p.l1, np.ones(m)])
            qp = clarabel.DefaultSolver(quadratic, linear, bounds, np.zeros(2 * m), cones, settings)
            step = np.array(qp.solve().x[:d]) - w
            while (new := p.objective(w + step)) > value:
                step /= 2
            w, value, decrease = w + step, new, value - new
            if decrease <= tol * value or p.loss == "squared":
                return w

    return timed(solve)


class Judged(Protocol):
    """What a sweep needs of a problem."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def objective(self, w: Array) -> float: ...


P = TypeVar("P", bound=Judged)


@dataclass(frozen=True)
class Peer(Generic[P]):
    applies: Callable[[P], bool]
    prepare: Callable[[P], Fit]
    loosest: float


def lasso(p: Problem) -> bool:
    return p.only_l1 and p.loss == "squared"


def l1_logistic(p: Problem) -> bool:
    return p.only_l1 and p.loss == "logistic"


def l1_glm(p: Problem) -> bool:
    return lasso(p) or l1_logistic(p)


def narrow(p: Problem) -> bool:
    return p.loss != "softmax" and p.x.shape[1] <= 1000


def conic(p: Problem) -> bool:
    return p.loss != "softmax" and p.x.size <= 5 * 10**6


PEERS: dict[str, Peer[Problem]] = {
    "sklearn-cd": Peer(lasso, sklearn_cd, 1e-1),
    "sklearn-cd-gram": Peer(lambda p: lasso(p) and narrow(p), lambda p: sklearn_cd(p, True), 1e-1),
    "sklearn-liblinear": Peer(l1_logistic, lambda p: sklearn_logistic(p, "liblinear"), 1e-1),
    "sklearn-saga": Peer(l1_logistic, lambda p: sklearn_logistic(p, "saga"), 1e-1),
    "glmnet": Peer(l1_glm, lambda p: glmnet(p, 1), 1e-4),
    "glmnet-path": Peer(l1_glm, lambda p: glmnet(p, 20), 1e-4),
    "glum": Peer(l1_glm, glum, 1e-1),
    "scipy-lbfgsb": Peer(lambda p: not p.fused, lbfgsb, 1e-5),
    "newton-qp": Peer(narrow, newton_qp, 1e-1),
    "cvxpy-clarabel": Peer(conic, lambda p: cvxpy(p, "CLARABEL"), 1e-2),
    "cvxpy-scs": Peer(conic, lambda p: cvxpy(p, "SCS"), 1e-2),
    "cvxpy-osqp": Peer(lambda p: conic(p) and p.loss == "squared", lambda p: cvxpy(p, "OSQP"), 1e-2),
}


# Measurement


@dataclass(frozen=True)
class Run:
    tolerance: float
    objective: float
    gap: float
    wall_seconds: float
    cpu_seconds: float


def use_threads(threads: int) -> None:
    """Sets the peers' threads. It restarts the script without any settings that would slow OpenBLAS down."""
    if {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"} & set(os.environ):
        clean = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        os.execve(sys.executable, [sys.executable, *sys.argv], clean)
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ[name] = str(threads)


def serve(peer: Peer[P], p: P, threads: int, pipe: Connection) -> None:
    """Answers each tolerance with a fit. Leads its own process group, so that R ends with it."""
    os.setpgrp()
    os.dup2(2, 1)  # solvers' chatter must not mix with the report
    warnings.simplefilter("ignore")
    try:
        fit = peer.prepare(p)
        pipe.send(None)
        with threadpool_limits(threads):
            while True:
                w, wall, cpu = fit(pipe.recv())
                pipe.send((p.objective(np.reshape(w, p.shape)), wall, cpu))
    except Exception as error:  # noqa: BLE001 - any failure of a peer is a result
        pipe.send(RuntimeError(f"{type(error).__name__}: {error}"))


def sweep(peer: Peer[P], p: P, best: float, threads: int, cap: float) -> Generator[Run, None, None]:
    """Fits at ever tighter tolerances. A fit under half a second counts as the best of three."""
    context = multiprocessing.get_context("fork")
    pipe, other_end = context.Pipe()
    worker = context.Process(target=serve, args=(peer, p, threads, other_end))
    worker.start()
    other_end.close()

    def receive(seconds: float | None) -> Any:
        if not pipe.poll(seconds):
            raise TimeoutError(f"a fit took over {cap:g} s")
        if isinstance(answer := pipe.recv(), Exception):
            raise answer
        return answer

    def fit(tol: float) -> Run:
        pipe.send(tol)
        value, wall, cpu = receive(cap)
        return Run(tol, value, (value - best) / best, wall, cpu)

    try:
        receive(None)
        for tol in (tol for tol in TOLERANCES if tol <= peer.loosest):
            runs = [fit(tol)]
            if runs[0].wall_seconds < 0.5:
                runs += [fit(tol), fit(tol)]
            yield min(runs, key=lambda run: run.wall_seconds)
    finally:
        if worker.pid and worker.is_alive():
            os.killpg(worker.pid, signal.SIGKILL)
        worker.join()


def measure(peer: Peer[P], p: P, best: float, gap: float, threads: int, cap: float) -> dict[str, Any]:
    """The first fit within gap (wall_seconds is None if there is none), and every fit made."""
    runs: list[dict[str, float]] = []
    reason = "no tolerance reached the gap"
    try:
        with closing(sweep(peer, p, best, threads, cap)) as fits:
            for run in fits:
                runs.append(asdict(run))
                if run.gap <= gap:
                    return {**runs[-1], "runs": runs}
    except (TimeoutError, RuntimeError, EOFError) as error:
        reason = str(error) or "the solver's process died"
    return {"wall_seconds": None, "reason": reason, "runs": runs}


def main() -> None:
    cases = json.loads((HERE / "cases.json").read_text())["cases"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("case", choices=cases, metavar="CASE", help="\n".join(cases))
    parser.add_argument("--gap", type=float, default=1e-6, help="relative objective gap (1e-6)")
    parser.add_argument("--threads", type=int, default=1, help="threads for BLAS and OpenMP (1)")
    parser.add_argument(
        "--peer",
        action="append",
        choices=[*PEERS, "fastest"],
        metavar="NAME",
        help="repeatable; all that apply by default:\nfastest\n" + "\n".join(PEERS),
    )
    parser.add_argument("--cap", type=float, default=90, help="most seconds for one fit (90)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    args = parser.parse_args()
    if not (args.gap > 0 and args.threads > 0 and args.cap > 0):
        parser.error("--gap, --threads and --cap must be positive")
    use_threads(args.threads)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # unwind, which ends the worker

    case = cases[args.case]
    p = load(args.data, case)
    names = [case["peer"] if name == "fastest" else name for name in args.peer or []]
    if unfit := [name for name in names if not PEERS[name].applies(p)]:
        parser.error(f"{', '.join(unfit)} cannot solve {args.case}")
    results = {}
    for name in names or [name for name, peer in PEERS.items() if peer.applies(p)]:
        r = results[name] = measure(PEERS[name], p, case["f_star"], args.gap, args.threads, args.cap)
        if not args.json:
            text = r.get("reason") or "{wall_seconds:.4g} s  (tolerance {tolerance:g}, gap {gap:.1e})".format(
                **r
            )
            print(f"{name:18} {text}", flush=True)
    if args.json:
        head = {"case": args.case, "f_star": case["f_star"], "gap": args.gap, "threads": args.threads}
        print(json.dumps({**head, "peers": results}, indent=1))


if __name__ == "__main__":
    main()
