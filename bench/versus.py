#!/usr/bin/env python3
"""Time admmhost beside the fastest packaged peer, in one run, and print how many times faster it is.

    versus.py ADMMHOST DATA_FOLDER [CASE...] [--gap 1e-6] [--threads 1] [--solver NAME] [--peer NAME]

On both sides the tolerance is swept from loose to tight, and the first fit within the gap counts.
admmhost's time is its own `solve_seconds`, which includes a change of layout where the peers' does
not. Its objective is recomputed here from the weights that it saved.
`process` is its whole run, file reading included.
"""

from __future__ import annotations

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import peers


def arguments(root: Path, case: dict[str, Any]) -> list[str]:
    weights = case["penalties"]
    plugin, sets = "lasso", {"params.mu": weights["l1"]}
    if "fused" in weights:
        plugin = "fusedlasso"
        sets |= {"params.fusion": weights["fused"], "params.graph": root / case["edges"]}
    if "nuclear" in weights:
        plugin, sets = "multitask", {"params.mu1": weights["l1"], "params.mu2": weights["nuclear"]}
    sets |= {"params.loss": case["loss"], "data.normalize": "rows", "data.intercept": "false"}
    if "labels" in case:
        sets["data.labels"] = root / case["labels"]
    if "positive_labels" in case:
        sets["data.positive"] = case["positive_labels"]
    if "ignore" in case:
        sets["data.ignore"] = [column + 1 for column in case["ignore"]]
    flags = [word for key, value in sets.items() for word in ("--set", f"{key}={value}")]
    return ["run", "--plugin", plugin, "--data", str(root / case["data"]), "--json", *flags]


def ours(args: argparse.Namespace, case: dict[str, Any], p: peers.Problem) -> tuple[float, float]:
    """Solve and whole-process seconds of the first fit within the gap; infinite if there is none."""

    def fit(tol: float) -> tuple[float, float, float]:
        sets = {"solver.tol": tol, "solver.threads": args.threads, "solver.name": args.solver}
        flags = [word for key, value in sets.items() for word in ("--set", f"{key}={value}")]
        with tempfile.TemporaryDirectory() as folder:
            command = [args.admmhost, *arguments(args.data, case), *flags, "--out", f"{folder}/out"]
            start = time.perf_counter()
            run = subprocess.run(command, capture_output=True, text=True, timeout=args.cap, check=False)
            whole = time.perf_counter() - start
            if run.returncode:
                raise RuntimeError(f"exit {run.returncode}: {run.stderr.strip()[-160:]}")
            value = p.objective(np.load(f"{folder}/out/weights.npy").reshape(p.shape))
        return json.loads(run.stdout)["solve_seconds"], whole, value / case["f_star"] - 1

    for tol in (100 * args.gap, 10 * args.gap, args.gap):
        best = fit(tol)
        if best[2] > tol:
            raise RuntimeError(f"claimed convergence at tolerance {tol:g} with gap {best[2]:.1e}")
        if best[2] <= args.gap:
            return (min(best, fit(tol), fit(tol)) if best[0] < 0.5 else best)[:2]
    return math.inf, math.inf


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("admmhost")
    parser.add_argument("data", type=Path)
    parser.add_argument("case", nargs="*", help="all by default")
    parser.add_argument("--cases", type=Path, default=peers.HERE / "cases.json")
    parser.add_argument("--gap", type=float, default=1e-6)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--solver", default="auto")
    parser.add_argument("--peer", choices=peers.PEERS, help="instead of each case's fastest")
    parser.add_argument("--cap", type=float, default=90, help="most seconds for one fit")
    parser.add_argument("--least", type=float, default=0, help="fail if a ratio is below this")
    parser.add_argument("--mean", type=float, default=0, help="fail if the geometric mean is below this")
    args = parser.parse_intermixed_args()
    peers.use_threads(args.threads)

    cases, ratios = json.loads(args.cases.read_text())["cases"], []
    for name in args.case or cases:
        case = cases[name]
        p, peer = peers.load(args.data, case), args.peer or case["peer"]
        try:
            solve, whole = ours(args, case, p)
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            sys.exit(f"{name}: {error}")
        other = peers.measure(peers.PEERS[peer], p, case["f_star"], args.gap, args.threads, args.cap)
        if other["wall_seconds"] is None:
            sys.exit(f"{name}: {peer}: {other['reason']}")
        ratios.append(other["wall_seconds"] / solve)
        print(
            f"{name:24} admmhost {solve:7.4f} s (process {whole:5.2f} s)"
            f"  {peer:17} {other['wall_seconds']:7.4f} s  {ratios[-1]:6.2f}x",
            flush=True,
        )
    mean = statistics.geometric_mean(ratios) if min(ratios) else 0
    print(f"least {min(ratios):.2f}x, geometric mean {mean:.2f}x")
    sys.exit(min(ratios) < args.least or mean < args.mean)


if __name__ == "__main__":
    main()
