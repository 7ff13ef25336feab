#!/usr/bin/env python3
"""Time admmhost beside the fastest packaged peer on many families of problems, and print a Markdown table.

    families.py ADMMHOST DATA_FOLDER [CASE...] [--threads 1] [--cases FILE] [--cap 90]

Every regression has an intercept and standardised columns. admmhost runs at its default tolerance, in a
new process each time. Its time is its `solve_seconds`, the best of three, which includes standardising and
deciding to stop. A peer has its libraries loaded, and its columns standardised and laid out, before the
clock starts. Its tolerance is swept from loose to tight, and its first fit within 1e-6 of the optimum
counts, as the best of three if it takes under half a second. Both objectives are computed here, from the
weights, and on a path at every value. families.json explains a case's keys.
"""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
import peers
from family import cases, ours, sweeps
from family.problem import Problem
from scipy import sparse

PENALTY_NAMES = {
    "rows": "L21",
    "groups": "group lasso",
    "slope": "SLOPE",
    "nuclear": "nuclear norm",
    "nonnegative": "w ≥ 0",
    "chain": "1-D total variation",
    "grid": "2-D total variation",
    "trend": "l1 trend filter",
}
HEADER = ["Case", "Loss", "Penalty", "Shape", "admmhost", "Peer", "Its time", "Ratio"]


def describe_penalty(p: Problem) -> str:
    name = PENALTY_NAMES.get(p.penalty, p.penalty)
    if p.l2:
        name = "elastic net" if p.mu else "ridge"
    return f"{name}, path of {len(p.strengths)}" if p.is_path else name


def describe_shape(p: Problem) -> str:
    if p.is_signal:
        return f"{p.side} × {p.side} picture" if p.penalty == "grid" else f"{len(p.y):,} points"
    words = "{:,} × {:,}".format(*p.x.shape) + (", sparse" if sparse.issparse(p.x) else "")
    return f"{words}, {p.y.shape[1]} outputs" if p.y.shape[1] > 1 else words


def describe_time(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def fastest(sweeper: sweeps.Sweeper, loosest: dict[str, float]) -> tuple[str, float]:
    times = {}
    for name, tolerance in loosest.items():
        try:
            times[name] = sweeper.seconds(name, tolerance)
        except (RuntimeError, TimeoutError, EOFError) as error:
            print(f"{name}: {error}", file=sys.stderr)
    if not times:
        raise RuntimeError("no peer reached the gap")
    return min(times.items(), key=lambda entry: entry[1])


def compare(args: argparse.Namespace, name: str, case: cases.Case) -> float:
    """Prints the case's row, and gives the peer's time over ours."""
    p = cases.load(args.data, case)
    with tempfile.TemporaryDirectory() as folder:
        solver = ours.prepare(args.admmhost, p, Path(folder), args.threads, args.cap)
        optima = np.array([case["f_star"]]) if "f_star" in case else solver.objectives("--set=solver.tol=1e-9")
        sweeper = sweeps.Sweeper(p, optima, args.threads, args.cap)
        if "f_star" not in case:
            sweeper.confirm(next(iter(case["peers"])))
        # Far below the stored optimum, the data are not those that it was found on.
        gap = max(sweeps.gaps(solver.objectives(), optima), key=abs)
        if abs(gap) > sweeps.GAP / (1 - sweeps.GAP):
            raise RuntimeError(f"admmhost converged at a relative distance of {gap:.1e} from the optimum")
        seconds = solver.seconds()
    peer, theirs = fastest(sweeper, case["peers"])
    problem = [name, p.loss, describe_penalty(p), describe_shape(p)]
    print_row([*problem, describe_time(seconds), peer, describe_time(theirs), f"{theirs / seconds:,.2f}"])
    return theirs / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("admmhost")
    parser.add_argument("data", type=Path)
    parser.add_argument("case", nargs="*", help="all by default")
    parser.add_argument("--cases", type=Path, default=peers.HERE / "families.json", help="another file of cases")
    parser.add_argument("--threads", type=int, default=1, help="for both sides (1)")
    parser.add_argument("--cap", type=float, default=90, help="most seconds for one fit (90)")
    args = parser.parse_intermixed_args()
    if not (args.threads > 0 and args.cap > 0):
        parser.error("--threads and --cap must be positive")
    known = json.loads(args.cases.read_text())["cases"]
    names = args.case or list(known)
    for name in names:
        if name not in known:
            parser.error(f"there is no case {name}; there are {', '.join(known)}")
        if not known[name].get("peers") or set(known[name]["peers"]) - set(sweeps.NAMES):
            parser.error(f"the peers of {name} must be some of {', '.join(sweeps.NAMES)}")
    peers.use_threads(args.threads)

    print_row(HEADER)
    print_row(["---"] * len(HEADER))
    ratios = []
    for name in names:
        try:
            ratios.append(compare(args, name, known[name]))
        except (RuntimeError, OSError, EOFError) as error:
            print_row([name, f"failed: {error}", *[""] * (len(HEADER) - 2)])
    if len(ratios) < len(names):
        sys.exit(f"{len(names) - len(ratios)} of {len(names)} cases failed")
    print(f"\nThe least ratio is {min(ratios):.2f}, and the geometric mean is {statistics.geometric_mean(ratios):.2f}.")


if __name__ == "__main__":
    main()
