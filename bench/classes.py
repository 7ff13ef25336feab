#!/usr/bin/env python3
"""Time softmax under l1 and a nuclear norm on 100,000 x 1,024 generated features in 200 classes, by auto and by ACC-SADMM.

    bench/classes.py ADMMHOST [--threads 1]

auto must prove 1e-4. ACC-SADMM is timed to its first epoch within 1e-4 of auto's objective, with no proof and without the
time that it takes to find its objective. Its best of SETTINGS counts. The exit code is 1 unless auto is twice as fast.
"""

from __future__ import annotations

import argparse
import csv
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

TOL, PASSES, LEAST_RATIO = 1e-4, 23, 2
# L2 and beta. L2 = 0.35 does not converge, and with 0.5, beta = 1e-4 takes 36 passes.
SETTINGS = [(0.5, 1e-3), (0.5, 2e-3), (0.45, 1e-3)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("admmhost")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shape = [
            "-layer",
            "-rows=100000",
            "-features=1024",
            "-classes=200",
            f"-out={folder}/data",
        ]
        subprocess.check_call(
            ["go", "run", "./generate", *shape], cwd=Path(__file__).parent
        )
        command = [args.admmhost, "run", "--plugin", "multitask", "--json", "--quiet"]
        command += [
            "--data",
            f"{folder}/data/X.npy",
            "--labels",
            f"{folder}/data/y.npy",
            "--set=data.intercept=false",
        ]
        command += [
            "--set=params.mu1=1e-4",
            "--set=params.mu2=3e-3",
            f"--set=solver.threads={args.threads}",
        ]
        auto = json.loads(
            subprocess.check_output([*command, f"--set=solver.tol={TOL}"])
        )
        seconds = auto["solve_seconds"]
        print(
            f"{auto['solver']}: {seconds:.1f} s and {auto['passes']:.0f} passes to a proven {auto['gap_bound']:.0e}"
        )
        command += [
            "--set=solver.name=acc-sadmm",
            "--set=solver.batch=2000",
            "--set=solver.tol=0",
        ]
        best = math.inf
        for number, (lipschitz, beta) in enumerate(SETTINGS):
            setting = [
                f"--set=solver.lipschitz={lipschitz}",
                f"--set=solver.beta={beta}",
            ]
            subprocess.check_output(
                [
                    *command,
                    *setting,
                    f"--set=solver.max_passes={PASSES}",
                    f"--out={folder}/{number}",
                ]
            )
            with Path(folder, str(number), "trace.csv").open() as file:
                near = [
                    row
                    for row in csv.DictReader(file)
                    if float(row["objective"]) <= auto["objective"] * (1 + TOL)
                ]
            reached = f"over {PASSES} passes"
            if near:
                best = min(best, float(near[0]["seconds"]))
                reached = f"{float(near[0]['seconds']):.1f} s and {float(near[0]['passes']):.0f} passes"
            print(f"acc-sadmm, L2 = {lipschitz}, beta = {beta}: {reached}")
    print(f"ratio {best / seconds:.2f}")
    sys.exit(not LEAST_RATIO <= best / seconds < math.inf)


if __name__ == "__main__":
    main()
