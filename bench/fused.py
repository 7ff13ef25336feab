#!/usr/bin/env python3
"""Time the softmax fused lasso on MNIST's pixel grid, by auto and by adaptive-sadmm.

    bench/fused.py ADMMHOST DATA_FOLDER [--threads 1]

auto must prove 1e-6. adaptive-sadmm is timed to the first epoch that is within 1e-6 of that answer, with no proof.
The exit code is 1 if auto takes over 6.8 s.
"""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

TOL, MOST_SECONDS, PASSES = 1e-6, 6.8, 200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("admmhost")
    parser.add_argument("data", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    command = [args.admmhost, "run", "--plugin", "fusedlasso", "--json", "--quiet"]
    command += ["--data", str(args.data / "mnist/train-images-idx3-ubyte.gz")]
    command += ["--labels", str(args.data / "mnist/train-labels-idx1-ubyte.gz")]
    command += ["--set=params.loss=softmax", "--set=params.mu=1e-5", "--set=params.graph=grid:28x28"]
    command += ["--set=data.normalize=rows", f"--set=solver.threads={args.threads}"]
    slowest = 0.0
    for intercept in ("false", "true"):
        problem = [*command, f"--set=data.intercept={intercept}"]
        auto = json.loads(subprocess.check_output([*problem, f"--set=solver.tol={TOL}"]))
        with tempfile.TemporaryDirectory() as folder:
            budget = ["--set=solver.name=adaptive-sadmm", "--set=solver.tol=0", f"--set=solver.max_passes={PASSES}"]
            subprocess.check_output([*problem, *budget, "--out", f"{folder}/run"])
            with Path(folder, "run/trace.csv").open() as file:
                near = [row for row in csv.DictReader(file) if float(row["objective"]) <= auto["objective"] * (1 + TOL)]
        reached = f"{float(near[0]['seconds']):.1f} s" if near else f"over {PASSES} passes"
        seconds, slowest = auto["solve_seconds"], max(slowest, auto["solve_seconds"])
        proven = f"{seconds:.1f} s to a proven {auto['gap_bound']:.0e}"
        print(f"intercept {intercept}: {auto['solver']} {proven}, adaptive-sadmm {reached}")
    sys.exit(slowest > MOST_SECONDS)


if __name__ == "__main__":
    main()
