#!/usr/bin/env python3
"""Measure the peak memory of admmhost's cv beside that of run, on generated tables.

    bench/memory.py ADMMHOST [--case sparse] [--folder DIR]

Each case is a lasso, with raw and with standardised columns. cv takes 5 folds and 6 values down to a
twentieth of the largest, and run solves for the last of them. A peak is the process's greatest resident
size. The exit code is 1 if cv needs more than 1.5 times what run does. It needs Linux, NumPy and SciPy.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

MOST = 1.5


@dataclass
class Case:
    rows: int
    features: int
    stored: int  # entries a row, or 0 for a dense table
    loss: str
    gaps: bool = False


CASES = {
    "dense": Case(1_000_000, 50, 0, "squared"),
    "dense with gaps": Case(500_000, 50, 0, "squared", gaps=True),
    "sparse": Case(400_000, 50_000, 30, "logistic"),
    "wide": Case(100_000, 1_000_000, 80, "squared"),
}


def generate(case: Case, folder: Path) -> None:
    """Writes X and y. A sparse table's columns are used as unevenly as words are."""
    random = np.random.default_rng(0)
    if case.stored:
        columns = (case.features * random.random(case.rows * case.stored) ** 3).astype(np.int32)
        starts = np.arange(0, len(columns) + 1, case.stored)
        x = scipy.sparse.csr_array((random.random(len(columns)), columns, starts), shape=(case.rows, case.features))
        x.sum_duplicates()
        scipy.sparse.save_npz(folder / "X.npz", x, compressed=False)
    else:
        x = random.standard_normal((case.rows, case.features))
        np.savez(folder / "X.npz", X=np.where(random.random(x.shape) < 0.01, np.nan, x) if case.gaps else x)
    truth = np.zeros(case.features)
    truth[:500] = 3 * random.standard_normal(500)[: case.features]
    y = x @ truth + 0.3 * random.standard_normal(case.rows)
    np.save(folder / "y.npy", (y > 0).astype(float) if case.loss == "logistic" else y)


def peak(admmhost: str, command: str, folder: Path, settings: list[str]) -> tuple[float, Any]:
    """Returns the peak in MB, and what the command printed."""
    line = [admmhost, command, "--plugin", "lasso", "--data", str(folder / "X.npz"), "--labels", str(folder / "y.npy"), "--json", "--quiet"]
    with subprocess.Popen(line + [word for setting in settings for word in ("--set", setting)], stdout=subprocess.PIPE) as process:
        assert process.stdout
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"admmhost {command} ended with {process.returncode}")
    return usage.ru_maxrss * 1024 / 1e6, json.loads(printed)


def measure(admmhost: str, name: str, folder: Path) -> bool:
    case, within = CASES[name], True
    if not (folder / "y.npy").exists():
        folder.mkdir(parents=True, exist_ok=True)
        writer = multiprocessing.Process(target=generate, args=(case, folder))  # a child's peak starts from its parent's
        writer.start()
        writer.join()
    for standardize in (False, True):
        settings = [f"params.loss={case.loss}", f"data.standardize={standardize}", "data.missing=" + ("mean" if case.gaps else "refuse")]
        of_cv, result = peak(admmhost, "cv", folder, [*settings, "cv.folds=5", "path.count=6", "path.ratio=0.05"])
        of_run, _ = peak(admmhost, "run", folder, [*settings, f"params.mu={result['params'][0]['values'][-1]}"])
        table = f"{name}, {case.rows:,} × {case.features:,}" + (", standardised" if standardize else "")
        print(f"| {table} | {of_run:.0f} MB | {of_cv:.0f} MB | {of_cv / of_run:.2f} |", flush=True)
        within &= of_cv <= MOST * of_run
    return within


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("admmhost", help="the binary")
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; all by default")
    parser.add_argument("--folder", type=Path, help="keep the tables here, for the next time")
    args = parser.parse_args()
    print("| Table | `run` | `cv` | Ratio |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as temporary:
        within = [measure(args.admmhost, name, (args.folder or Path(temporary)) / name) for name in args.case or CASES]
    return int(not all(within))


if __name__ == "__main__":
    sys.exit(main())
