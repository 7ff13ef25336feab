#!/usr/bin/env python3
"""Time a lasso path with unpenalised columns, penalty factors and bounds, beside the plain one.

    bench/options.py ADMMHOST DATA_FOLDER [--case riboflavin]

Every path has 100 values and standardised columns, and runs on one thread. A time is the best of several
solve_seconds. The factors lie between 0.5 and 2, and the two bounds at ±3 times the plain path's largest
weight, so that the solutions stay about as large. It needs only Python's standard library.
"""

from __future__ import annotations

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from paths import CASES


def time_path(args: argparse.Namespace, case: str, out: Path, settings: list[str]) -> float:
    file, loss = CASES[case]
    line = [args.admmhost, "path", "--plugin", "lasso", "--data", args.data / file, "--out", out, "--json", "--quiet"]
    settings = [f"params.loss={loss}", "data.standardize=true", "solver.threads=1", *settings]
    line += [word for setting in settings for word in ("--set", setting)]
    times: list[float] = []
    while len(times) < args.repeats:
        times.append(json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["solve_seconds"])
    return min(times)


def measure(args: argparse.Namespace, case: str, folder: Path) -> list[float]:
    plain = time_path(args, case, folder / "plain", [])
    with (folder / "plain" / "path-weights.csv").open() as file:
        weights = list(csv.DictReader(file))
    used = list(dict.fromkeys(row["feature"] for row in weights))  # in the order that they enter
    bound = 3 * max(abs(float(row["weight"])) for row in weights)
    draw = random.Random(0)
    (folder / "factors.csv").write_text("".join(f"{name},{2 ** draw.uniform(-1, 1)}\n" for name in used))
    options = [
        [f"params.unpenalized=[{used[0]},{used[1]}]"],
        [f"params.factors={folder / 'factors.csv'}"],
        [f"params.lower={-bound}", f"params.upper={bound}"],
        ["params.lower=0"],
    ]
    return [plain] + [time_path(args, case, folder / "out", settings) for settings in options]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("admmhost", help="the binary")
    parser.add_argument("data", type=Path, help="the folder with " + ", ".join(file for file, _ in CASES.values()))
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; all but diabetes by default")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    print("| Data | Plain | Two unpenalised | Factors | Two bounds | `lower=0` |\n| --- | --- | --- | --- | --- | --- |")
    for case in args.case or list(CASES)[1:]:
        with tempfile.TemporaryDirectory() as folder:
            times = measure(args, case, Path(folder))
        print(f"| {case} | " + " | ".join(f"{1000 * seconds:.0f} ms" for seconds in times) + " |", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
