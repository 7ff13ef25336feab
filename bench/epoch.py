#!/usr/bin/env python3
"""Time one epoch of ACC-SADMM at the shape of the paper's ImageNet problem, beside a NumPy loop.

    bench/epoch.py ADMMHOST [--threads 1]

The 20,000 rows are generated: 4,096 features in float32, and 1,000 classes. An epoch is a full gradient and 20 steps
of 2,000 rows. admmhost's time includes its setup and the objective. The loop is all in float32, and does only a step's
heavy parts. The exit code is 1 unless admmhost is twice as fast.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, special

ROWS, FEATURES, CLASSES, BATCH = 20_000, 4096, 1000, 2000
MU1, MU2, LEAST_RATIO = 1e-6, 1e-5, 2

Matrix = NDArray[np.float32]


def numpy_epoch(x: Matrix, random: np.random.Generator) -> float:
    """Return the seconds of the products, the softmax and the two thresholds."""
    snapshot = 0.01 * random.standard_normal((FEATURES, CLASSES), np.float32)
    weights = snapshot.copy()
    began = time.perf_counter()
    gradient = x.T @ special.softmax(x @ snapshot, axis=1) / ROWS
    for _ in range(2 * ROWS // BATCH):
        batch = x[random.integers(ROWS, size=BATCH)]
        slopes = special.softmax(batch @ weights, axis=1) - special.softmax(batch @ snapshot, axis=1)
        weights -= batch.T @ slopes / BATCH + gradient
        squares, vectors = linalg.eigh(weights.T @ weights, driver="evd")
        kept = np.maximum(1 - MU2 / np.sqrt(np.maximum(squares, 1e-12)), 0)
        low_rank, sparse = weights @ (vectors * kept @ vectors.T), weights - weights.clip(-MU1, MU1)
        weights = (low_rank + sparse) / 2
    return time.perf_counter() - began


def our_epoch(binary: str, x: Matrix, classes: NDArray[np.int64], threads: int) -> float:
    """Return the seconds of a solve that stops after one epoch."""
    settings = [f"params.mu1={MU1}", f"params.mu2={MU2}", "data.intercept=false", f"solver.threads={threads}"]
    settings += ["solver.name=acc-sadmm", f"solver.batch={BATCH}", "solver.lipschitz=0.01", "solver.beta=1e-5"]
    settings += ["solver.tol=0", "solver.max_passes=3"]
    with tempfile.TemporaryDirectory() as folder:
        data, labels = Path(folder, "x.npy"), Path(folder, "y.npy")
        np.save(data, x)
        np.save(labels, classes)
        command = [binary, "run", "--plugin=multitask", f"--data={data}", f"--labels={labels}", "--json", "--quiet"]
        result = json.loads(subprocess.check_output([*command, *(f"--set={setting}" for setting in settings)]))
    return float(result["solve_seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("admmhost")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    if os.environ.get("OPENBLAS_NUM_THREADS") != str(args.threads):  # which is read as NumPy loads
        limited = {**os.environ, "OPENBLAS_NUM_THREADS": str(args.threads)}
        sys.exit(subprocess.call([sys.executable, *sys.argv], env=limited))

    random = np.random.default_rng(0)
    classes = np.arange(ROWS, dtype=np.int64) % CLASSES
    centres = random.standard_normal((CLASSES, FEATURES), np.float32)
    x = np.maximum(centres[classes] + random.standard_normal((ROWS, FEATURES), np.float32), 0)
    x /= np.linalg.norm(x, axis=1, keepdims=True)
    ours, theirs = our_epoch(args.admmhost, x, classes, args.threads), numpy_epoch(x, random)
    print(f"admmhost {ours:.1f} s, NumPy {theirs:.1f} s, {theirs / ours:.2f}x")
    sys.exit(theirs / ours < LEAST_RATIO)


if __name__ == "__main__":
    main()
