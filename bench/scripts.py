#!/usr/bin/env python3
"""Time the standard problems of scripts/ against CVXPY, on inputs that take it a few seconds.

    scripts.py ADMMHOST [SCRIPT ...] [--solver NAME] [--size N]

Both run on one thread. admmhost's time is its solve_seconds, with the script's Define, and CVXPY's is that
of solve(), with its own rewriting of the problem. Each case names the solver that suits it.
That solver's tolerance is tightened in decades until its objective is within 1e-6 of that of admmhost's
saved weights, as CVXPY evaluates them; only the last solve counts. The cases are in script_cases.py.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ[variable] = "1"

import cvxpy as cp
import numpy as np
from script_cases import CASES, Case, Instance

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"
GAP = 1e-6
TOLERANCES = {
    "CLARABEL": ["tol_gap_abs", "tol_gap_rel", "tol_feas"],
    "SCS": ["eps_abs", "eps_rel"],
    "OSQP": ["eps_abs", "eps_rel"],
    "HIGHS": [],
}


def ours(binary: str, case: Case, instance: Instance) -> tuple[float, float]:
    """Gives the least time of three, and the objective of the saved weights."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, instance.file)
        data.write_bytes(instance.content)
        settings = ["solver.threads=1", *(f"params.{name}={value}" for name, value in instance.params.items())]
        command = [binary, "run", str(SCRIPTS / case.script / "config.yaml"), "--data", str(data), "--out", f"{folder}/out"]
        results = [json.loads(subprocess.check_output([*command, "--json", "--quiet", *(f"--set={s}" for s in settings)])) for _ in range(3)]
        instance.variable.value = np.load(f"{folder}/out/weights.npy").reshape(instance.variable.shape)
    if results[0]["status"] != "converged" or "gap_bound" not in results[0]:
        sys.exit(f"{case.script}: no proven answer: {results[0]}")
    return min(result["solve_seconds"] for result in results), float(np.asarray(instance.objective.value))


def theirs(instance: Instance, solver: str, goal: float) -> tuple[float, float]:
    for tolerance in (1e-5, 1e-6, 1e-7, 1e-8):
        problem = cp.Problem(cp.Minimize(instance.scale * instance.objective), instance.constraints)
        began = time.perf_counter()
        problem.solve(solver, **dict.fromkeys(TOLERANCES[solver], tolerance))
        seconds, value = time.perf_counter() - began, float(np.asarray(instance.objective.value))
        if abs(value - goal) <= GAP * abs(goal):
            return seconds, value
    sys.exit(f"CVXPY with {solver} ends at {value}, and admmhost at {goal}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary")
    parser.add_argument("scripts", nargs="*", metavar="SCRIPT", help=", ".join(case.script for case in CASES))
    parser.add_argument("--solver", choices=list(TOLERANCES), help="another of CVXPY's solvers, for every case")
    parser.add_argument("--size", type=int, help="another size, for every case")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    print("| Script | Size | admmhost, s | CVXPY, s | Its solver | Times as fast | Objectives differ by |\n" + "| --- " * 7 + "|")
    for case in CASES:
        if args.scripts and case.script not in args.scripts:
            continue
        size, solver = args.size or case.large, args.solver or case.solver
        instance = case.instance(size)
        mine, goal = ours(args.binary, case, instance)
        other, value = theirs(instance, solver, goal)
        print(f"| `{case.script}` | {size} | {mine:.3f} | {other:.2f} | {solver} | {other / mine:.0f} | {abs(value / goal - 1):.0e} |", flush=True)
    if not args.scripts or "robust-pca" in args.scripts:
        print(f"\nRobust PCA of 300 x 200: {ours(args.binary, CASES[0], CASES[0].instance(300))[0]:.3f} s")


if __name__ == "__main__":
    main()
