#!/usr/bin/env python3
"""Time 60 passes of ACC-SADMM on a9a's l1 logistic regression, with each kind of piece.

    pieces.py ADMMHOST DATA_FOLDER

Each time is the best of five, and each ratio is to the bundled objective. It needs Go and taskset.
"""

import json
import subprocess
import sys
from pathlib import Path

SCRIPT = ["--script", str(Path(__file__).with_name("pieces") / "main.go")]
SETTINGS = [
    "data.normalize=rows", "data.intercept=false", "solver.name=acc-sadmm",
    "solver.batch=100", "solver.tol=0", "solver.max_passes=60", "solver.threads=1",
]  # fmt: skip
BUNDLED = ["--plugin", "lasso", "--set", "params.loss=logistic", "--set", "params.mu=1e-5"]
CALLBACKS = [*SCRIPT, "--set", "params.kind=callbacks"]
RUNS = [
    ("bundled", [], BUNDLED),
    ("script of atoms", [], SCRIPT),
    ("formula", [], [*SCRIPT, "--set", "params.kind=formula"]),
    ("compiled callbacks", [], [*CALLBACKS, "--compile"]),
    ("compiled callbacks, one core", ["taskset", "-c", "0"], [*CALLBACKS, "--compile"]),
    ("interpreted callbacks", [], CALLBACKS),
]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    common = ["--data", f"{sys.argv[2]}/a9a.gz", "--json", "--quiet", *(f"--set={s}" for s in SETTINGS)]
    base = 0.0
    for name, prefix, flags in RUNS:
        command = [*prefix, sys.argv[1], "run", *flags, *common]
        results = [json.loads(subprocess.check_output(command)) for _ in range(5)]
        seconds = min(result["solve_seconds"] for result in results)
        base = base or seconds
        print(f"{name:30} {seconds:7.4f} s {seconds / base:6.2f}x  objective {results[0]['objective']:.9f}")


if __name__ == "__main__":
    main()
