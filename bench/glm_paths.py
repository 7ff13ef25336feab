#!/usr/bin/env python3
"""Time lasso paths for Cox, gamma and tables of levels against glmnet and glum, at equal accuracy, on one thread.

    PYTHON bench/glm_paths.py ADMMHOST RSCRIPT [--case cox] [--scale 1] [--patience 4]

The data are generated from a seed. Every side fits admmhost's default 100 penalties on standardised columns, and
each fit must be within 1e-6, relative, of the objective that admmhost reaches at a tolerance of 1e-9. All objectives
are computed here, from the weights. A peer's tolerance is tightened in decades until that holds, and its time is
that of the first to pass. It is given up once a fit takes --patience times as long as admmhost, and the ratio is
then a lower bound. glmnet gets levels as a sparse matrix, and glum as categorical columns.

Times leave out starting the process and reading the file. It needs the environment that bench/install makes.
"""

from __future__ import annotations

import argparse
import csv
import importlib
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
from paths import GAP, Timing
from peers import Array
from scipy import sparse

# The loss, the rows, the columns, and the levels of each column or 0 for numbers.
CASES = {
    "cox": ("cox", 10000, 100, 0),
    "cox-wide": ("cox", 300, 3000, 0),
    "gamma": ("gamma", 20000, 100, 0),
    "levels": ("squared", 20000, 50, 100),
    "levels-tall": ("squared", 50000, 50, 100),
    "levels-poisson": ("poisson", 20000, 50, 100),
}
Fit = Callable[[float, float], tuple[Array, float] | None]  # a tolerance and a cap give the path and its seconds


@dataclass
class Problem:
    loss: str
    x: Any
    y: Array  # for cox, the times and the events
    codes: Any  # each cell's level, or None
    names: list[str]
    deviation: Array

    def objectives(self, path: Array, mus: Array) -> Array:
        """Takes a column for each penalty, with the intercept first. A path that was cut short is infinitely bad."""
        if path.shape[1] < len(mus):
            return np.full(len(mus), np.inf)
        z, y = self.x @ path[1:] + path[0], self.y[:, :1]
        losses = {
            "cox": lambda: efron(z, self.y[:, 0], self.y[:, 1] > 0),
            "gamma": lambda: y * np.exp(-z) + z,
            "poisson": lambda: np.exp(z) - y * z,
            "squared": lambda: (z - y) ** 2 / 2,
        }
        return np.asarray(losses[self.loss]().sum(axis=0) / len(z) + mus * (self.deviation @ np.abs(path[1:])))


def efron(z: Array, times: Array, event: Any) -> Array:
    """Gives each event's term of minus the log partial likelihood."""
    order = np.lexsort((~event, times))
    z, times, event = z[order] - z.max(axis=0), times[order], event[order]
    later = np.vstack([np.cumsum(np.exp(z[::-1]), axis=0)[::-1], np.zeros(z.shape[1])])
    places = np.flatnonzero(event)
    first = np.searchsorted(times, times[places])
    tied = np.bincount(first)[first]
    gone = ((places - first) / tied)[:, None]
    return np.asarray(np.log((1 - gone) * later[first] + gone * later[first + tied]) - z[places])


def generate(loss: str, rows: int, columns: int, levels: int) -> Problem:
    random, codes = np.random.default_rng(1), None
    if levels:  # of which the commonest is ten times as common as the rarest
        odds = 1 / (10 + np.arange(levels))
        codes = random.choice(levels, (rows, columns), p=odds / odds.sum())
        places = (codes + levels * np.arange(columns)).ravel()
        x = sparse.csr_matrix((np.ones(len(places)), places, columns * np.arange(rows + 1)), (rows, columns * levels))
        names = [f"c{j}=v{k}" for j in range(columns) for k in range(levels)]
        mean = np.asarray(x.mean(axis=0)).ravel()
        deviation = np.sqrt(mean * (1 - mean))
    else:
        x = random.normal(size=(rows, columns)) + 0.6 * random.normal(size=(rows, 1))
        names, deviation = [f"x{j}" for j in range(columns)], x.std(axis=0)
    truth = random.normal(size=len(names)) * (random.random(len(names)) < (0.05 if levels else 20 / columns))
    z = x @ truth
    z = (z - z.mean()) / z.std()
    if loss == "cox":  # in days, so that some tie
        ends, leaves = (np.ceil(365 * random.exponential(mean, rows)) for mean in (np.exp(-z), 2))
        y = np.column_stack([np.minimum(ends, leaves), ends <= leaves])
    elif loss == "gamma":
        y = random.gamma(2, 500 * np.exp(z / 2))[:, None]
    else:
        y = (random.poisson(np.exp(1 + z / 2)) if loss == "poisson" else z + random.normal(size=rows))[:, None]
    return Problem(loss, x, y.astype(float), codes, names, deviation)


def write_table(p: Problem, path: Path) -> list[str]:
    """Returns the targets' names."""
    targets = ["time", "event"] if p.loss == "cox" else ["y"]
    cells, form = (p.x, "%.17g") if p.codes is None else (p.codes, "v%d")
    header = p.names if p.codes is None else [f"c{j}" for j in range(cells.shape[1])]
    forms = [form] * len(header) + ["%.17g"] * len(targets)
    np.savetxt(path, np.hstack([cells, p.y]), forms, ",", header=",".join(header + targets), comments="")
    return targets


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open() as lines:
        return list(csv.DictReader(lines))


def admmhost(binary: str, p: Problem, folder: Path) -> Callable[[float], tuple[Array, Array, float]]:
    """The function takes a tolerance, and gives the path, its penalties and its seconds."""
    targets, out = write_table(p, folder / "data.csv"), folder / "out"
    place = {name: j + 1 for j, name in enumerate(p.names)}

    def fit(tol: float) -> tuple[Array, Array, float]:
        settings = [f"params.loss={p.loss}", f"data.target=[{','.join(targets)}]", "solver.threads=1", f"solver.tol={tol}"]
        settings.append("data.standardize=true")
        line = [binary, "path", "--plugin", "lasso", "--data", str(folder / "data.csv"), "--out", str(out), "--json", "--quiet"]
        done = subprocess.run(line + [word for s in settings for word in ("--set", s)], stdout=subprocess.PIPE, check=True)
        points = read_rows(out / "path.csv")
        path = np.zeros((len(place) + 1, len(points)))
        path[0] = [float(point["intercept"]) for point in points]
        for row in read_rows(out / "path-weights.csv"):
            path[place[row["feature"]], int(row["point"]) - 1] = float(row["weight"])
        return path, np.array([float(point["mu"]) for point in points]), float(json.loads(done.stdout)["solve_seconds"])

    return fit


def glmnet(rscript: str, p: Problem, mus: Array, folder: Path) -> Fit:
    parts = {"x": p.x.T if p.codes is None else p.x.indices, "y": p.y.T, "lambda": mus}
    for name, values in parts.items():
        np.asarray(values, dtype=float).tofile(folder / name)

    def fit(tol: float, cap: float) -> tuple[Array, float] | None:
        line = [rscript, str(Path(__file__).with_suffix(".R")), str(folder), p.loss, *map(str, p.x.shape), str(tol)]
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as r:
            assert r.stdout
            r.stdout.readline()  # which says that the data are ready
            try:
                seconds = float(r.communicate(timeout=cap + 1)[0])
            except subprocess.TimeoutExpired:
                r.kill()
                return None
        return np.fromfile(folder / "path").reshape(-1, len(p.names) + 1).T, seconds

    return fit


def glum(p: Problem, mus: Array) -> Fit:
    regressor, pandas = importlib.import_module("glum").GeneralizedLinearRegressor, importlib.import_module("pandas")
    levels = 0 if p.codes is None else len(p.names) // p.codes.shape[1]
    x = pandas.DataFrame({f"c{j}": pandas.Categorical(c, range(levels)) for j, c in enumerate(p.codes.T)}) if levels else np.asfortranarray(p.x)
    family = {"family": "normal"} if p.loss == "squared" else {"family": p.loss, "link": "log"}

    def solve(tol: float, answer: Connection) -> None:
        began = time.perf_counter()
        model = regressor(alpha_search=True, alpha=list(mus), l1_ratio=1, P1=p.deviation, gradient_tol=tol, **family).fit(x, p.y[:, 0])
        answer.send((np.vstack([model.intercept_path_, model.coef_path_.T]), time.perf_counter() - began))

    def fit(tol: float, cap: float) -> tuple[Array, float] | None:
        ours, theirs = multiprocessing.Pipe()
        worker = multiprocessing.get_context("fork").Process(target=solve, args=(tol, theirs))
        worker.start()
        theirs.close()
        result: tuple[Array, float] | None = ours.recv() if ours.poll(cap) else None
        worker.kill()
        worker.join()
        return result

    return fit


def sweep(fit: Fit, loosest: int, gap_of: Callable[[Array], float], cap: float) -> Timing:
    """The seconds are the cap, with no gap, if the peer was given up."""
    for tol in 10.0 ** -np.arange(loosest, 16):
        result = fit(tol, cap)
        if result and (gap := gap_of(result[0])) <= GAP:
            return Timing(result[1], gap, tol)
        if not result or result[1] > cap:
            return Timing(cap, threshold=tol)
    return Timing(note="never reached the gap")


def measure(args: argparse.Namespace, case: str, folder: Path) -> Iterator[tuple[str, Timing]]:
    loss, rows, columns, levels = CASES[case]
    p = generate(loss, int(args.scale * rows), columns, levels)
    ours = admmhost(args.admmhost, p, folder)
    tight, mus, _ = ours(GAP / 1000)
    best = p.objectives(tight, mus)

    def gap_of(path: Array) -> float:
        return float(np.max(np.abs(p.objectives(path, mus) / best - 1)))

    runs = [ours(GAP)]
    while len(runs) < 5 and sum(run[2] for run in runs) < 1:
        runs.append(ours(GAP))
    seconds, gap = min(run[2] for run in runs), gap_of(runs[0][0])
    yield "admmhost", Timing(seconds, gap) if gap <= GAP else Timing(note=f"not confirmed (worst gap {gap})")
    yield "glmnet", sweep(glmnet(args.rscript, p, mus, folder), 4, gap_of, args.patience * seconds)
    if loss != "cox":
        yield "glum", sweep(glum(p, mus), 2, gap_of, args.patience * seconds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("admmhost", help="the binary")
    parser.add_argument("rscript", help="an Rscript that has glmnet 5 or later")
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; all by default")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the rows (1)")
    parser.add_argument("--patience", type=float, default=4, help="most time for a peer's fit, over admmhost's (4)")
    args = parser.parse_args()
    for case in args.case or CASES:
        with tempfile.TemporaryDirectory() as folder:
            ours = None
            for name, timing in measure(args, case, Path(folder)):
                if not (ours := ours or timing.seconds):
                    sys.exit(f"{case}: admmhost {timing}")
                text = f"over {timing.seconds:.3g} s at {timing.threshold:g}" if timing.seconds and timing.gap is None else str(timing)
                ratio = f"  ratio {'>' if timing.gap is None else ''}{timing.seconds / ours:.2f}" if timing.seconds and name != "admmhost" else ""
                print(f"{case:15} {name:9} {text}{ratio}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
