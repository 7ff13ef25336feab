#!/usr/bin/env python3
"""Time the reading of generated tables on one thread, for one binary or several side by side.

    PYTHON bench/reading.py ADMMHOST [OTHER ...] [--rows 100000]

Each table has 50 features. A time is the least load_seconds of five runs, taken in turn. It needs NumPy, and writes
the Parquet file only if pandas can.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np

COLUMNS = 50
LEVELS = 100
REPEATS = 5


def write_tables(folder: Path, rows: int) -> dict[str, tuple[Path, list[str]]]:
    """Gives each table's file and the settings that it needs."""
    random = np.random.default_rng(1)
    numbers, names = random.normal(size=(rows, COLUMNS + 1)), [f"x{j}" for j in range(COLUMNS)] + ["y"]
    gaps, codes = numbers.copy(), numbers.copy()
    gaps[:, :-1][random.random((rows, COLUMNS)) < 0.05] = np.nan
    codes[:, :-1] = random.integers(LEVELS, size=(rows, COLUMNS))
    plain = ["%.6f"] * len(names)
    tables: dict[str, tuple[Path, list[str]]] = {}
    for name, cells, header, forms, settings in (
        ("numbers", numbers, names, plain, []),
        ("numbers and an id", np.column_stack([np.arange(rows), numbers]), ["id", *names], ["%d", *plain], []),
        ("numbers, 5% missing", gaps, names, plain, ["--set", "data.missing=mean"]),
        (f"{LEVELS} levels a column", codes, names, ["level%d"] * COLUMNS + ["%.6f"], []),
    ):
        tables[name] = folder / f"{len(tables)}.csv", settings
        np.savetxt(tables[name][0], cells, forms, ",", header=",".join(header), comments="")
    with contextlib.suppress(ImportError):
        importlib.import_module("pandas").DataFrame(numbers, columns=names).to_parquet(folder / "numbers.parquet")
        tables["numbers in Parquet"] = folder / "numbers.parquet", []
    return tables


def load_seconds(binary: str, path: Path, settings: list[str]) -> float:
    """Gives infinity for a file that the binary refuses."""
    line = [binary, "run", "--plugin", "lasso", "--data", str(path), "--set", "params.mu=100", "--set", "solver.threads=1"]
    done = subprocess.run([*line, *settings, "--json", "--quiet"], capture_output=True, check=False)
    return float(json.loads(done.stdout)["load_seconds"]) if done.returncode == 0 else float("inf")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binaries", nargs="+")
    parser.add_argument("--rows", type=int, default=100_000)
    args = parser.parse_args()
    print("| Table | Size |", " | ".join(Path(binary).name for binary in args.binaries), "|")
    print("| --- " * (2 + len(args.binaries)) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (path, settings) in write_tables(Path(folder), args.rows).items():
            times = np.min([[load_seconds(binary, path, settings) for binary in args.binaries] for _ in range(REPEATS)], axis=0)
            cells = [f"{seconds:.3f} s" if np.isfinite(seconds) else "refused" for seconds in times]
            print(f"| {name} | {path.stat().st_size / 1e6:.0f} MB |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
