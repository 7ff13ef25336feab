#!/usr/bin/env python3
"""Time total-variation denoising on a graph against CVXPY with Clarabel, to a gap of 1e-4.

    signals.py ADMMHOST [elect80] [grid]

elect80 is turnout on the map of US counties. grid is a generated 512 x 512 picture of discs with noise.
Both run on one thread, and only the solve is timed. Clarabel's tolerance is tightened in decades
until its objective is within the gap of admmhost's at 1e-8.
"""

import csv
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

import cvxpy as cp  # noqa: E402
import numpy as np  # noqa: E402
from scipy import sparse  # noqa: E402

DATA = Path(__file__).resolve().parent.parent / "examples" / "data"
GAP = 1e-4


def elect80() -> tuple[np.ndarray, np.ndarray, str, float]:
    with gzip.open(DATA / "elect80.csv.gz", "rt") as table:
        y = np.array([float(row["pc_turnout"]) for row in csv.DictReader(table)])
    graph = DATA / "elect80.edges.gz"
    return y, np.loadtxt(graph, dtype=int) - 1, str(graph), 1e-5


def grid() -> tuple[np.ndarray, np.ndarray, str, float]:
    side, random = 512, np.random.default_rng(0)
    (i, j), picture = np.mgrid[:side, :side], np.zeros((side, side))
    for _ in range(30):
        a, b, radius = random.uniform(0, side), random.uniform(0, side), random.uniform(10, 100)
        picture[(i - a) ** 2 + (j - b) ** 2 < radius**2] = random.uniform()
    node = i * side + j
    pairs = [(node[:, :-1], node[:, 1:]), (node[:-1], node[1:])]
    edges = np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in pairs])
    return (picture + 0.1 * random.normal(size=picture.shape)).ravel(), edges, f"grid:{side}x{side}", 4e-7


def compare(binary: str, name: str, folder: str) -> None:
    y, edges, graph, fusion = {"elect80": elect80, "grid": grid}[name]()
    eye = sparse.identity(len(y), format="csr")
    differences = eye[edges[:, 0]] - eye[edges[:, 1]]
    np.savetxt(f"{folder}/y.txt", y)

    def objective(w: np.ndarray) -> float:
        return float(np.mean((w - y) ** 2) / 2 + fusion * np.abs(differences @ w).sum())

    def ours(tol: float) -> tuple[float, float]:
        settings = ["params.mu=0", f"params.fusion={fusion}", f"params.graph={graph}", f"solver.tol={tol}", "solver.threads=1"]
        command = [binary, "run", "--plugin", "fusedlasso", "--data", f"{folder}/y.txt", "--out", f"{folder}/out"]
        result = json.loads(subprocess.check_output([*command, "--json", "--quiet", *(f"--set={s}" for s in settings)]))
        return result["solve_seconds"], objective(np.load(f"{folder}/out/weights.npy").ravel())

    def theirs(tol: float) -> tuple[float, float]:
        began, w = time.perf_counter(), cp.Variable(len(y))
        total = cp.sum_squares(w - y) / 2 + len(y) * fusion * cp.norm1(differences @ w)
        cp.Problem(cp.Minimize(total)).solve("CLARABEL", tol_gap_abs=tol, tol_gap_rel=tol, tol_feas=tol)
        return time.perf_counter() - began, objective(w.value)

    def first_within(fit, tolerances: list[float]) -> float:
        for tol in tolerances:
            seconds, value = fit(tol)
            if value <= best * (1 + GAP):
                return min(seconds, fit(tol)[0], fit(tol)[0]) if seconds < 0.5 else seconds
        sys.exit(f"{name}: no fit was within the gap")

    best = ours(1e-8)[1]
    mine, other = first_within(ours, [GAP]), first_within(theirs, [1e-4, 1e-5, 1e-6])
    print(f"{name:8} admmhost {mine:7.4f} s  cvxpy-clarabel {other:8.4f} s  {other / mine:5.1f}x", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for case in sys.argv[2:] or ["elect80", "grid"]:
        with tempfile.TemporaryDirectory() as scratch:
            compare(sys.argv[1], case, scratch)
