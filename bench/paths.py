#!/usr/bin/env python3
"""Time admmhost's path and cv against glmnet and cv.glmnet, at equal accuracy, on one thread.

    bench/paths.py ADMMHOST DATA_FOLDER RSCRIPT [--case riboflavin] [--only path] [--cap 120]

Both sides fit a lasso with an intercept, on the same 100 penalties and the same 10 folds. Every fit
must be within 1e-6, relative, of the objective that admmhost reaches at a tolerance of 1e-9. glmnet's
threshold is tightened in half decades until that holds, and its time is that of the first to pass.
The objectives of both paths are computed in R from their weights.

Times leave out starting the process and reading the file, and a short one is the best of several.
cv.glmnet fits a whole path on all the rows beside its folds', where admmhost refits one value.
It needs Python's standard library, and glmnet 5 or later.
"""

from __future__ import annotations

import argparse
import gzip
import json
import os
import subprocess
import sys
import tempfile
import threading
from array import array
from dataclasses import asdict, dataclass
from pathlib import Path

GAP = 1e-6
CASES = {
    "diabetes": ("diabetes.csv", "squared"),
    "riboflavin": ("riboflavin.csv.gz", "squared"),
    "a9a": ("a9a.gz", "logistic"),
    "reuters": ("reuters.tr.gz", "logistic"),
}
START_UP = 30  # seconds allowed beside the cap, for starting and reading


@dataclass
class Timing:
    """One side's result. There are no seconds if it did not reach the gap."""

    seconds: float | None = None
    gap: float | None = None
    threshold: float | None = None
    note: str = ""

    def __str__(self) -> str:
        if self.seconds is None:
            return self.note
        threshold = f", thresh {self.threshold:g}" if self.threshold else ""
        return f"{self.seconds:.4g} s (worst gap {self.gap:.1e}{threshold})"


def unpack_libsvm(path: Path, folder: Path) -> None:
    """Writes the labels and the matrix's triplets in a form that R reads quickly."""
    parts = {name: array("d") for name in "yijx"}
    with gzip.open(path, "rt") as lines:
        for row, (label, *entries) in enumerate(filter(None, map(str.split, lines)), 1):
            parts["y"].append(float(label))
            for entry in entries:
                column, value = entry.split(":")
                parts["i"].append(row)
                parts["j"].append(int(column))
                parts["x"].append(float(value))
    for name, values in parts.items():
        (folder / name).write_bytes(values.tobytes())


def run_admmhost(args: argparse.Namespace, case: str, command: str, out: Path, tol: float) -> float:
    """Saves a result in out, and returns its solve time."""
    file, loss = CASES[case]
    settings = [f"params.loss={loss}", f"data.standardize={not args.raw}", "solver.threads=1", f"solver.tol={tol}"]
    line = [args.admmhost, command, "--plugin", "lasso", "--data", args.data / file, "--out", out, "--json", "--quiet"]
    line += [word for setting in settings for word in ("--set", setting)]
    done = subprocess.run(line, capture_output=True, text=True, timeout=args.cap + START_UP, check=False)
    if done.returncode:
        raise RuntimeError(f"admmhost {command} at tolerance {tol:g} ended with {done.returncode} {done.stderr.strip()}")
    return float(json.loads(done.stdout)["solve_seconds"])


def time_admmhost(args: argparse.Namespace, case: str, command: str, folder: Path) -> float:
    run_admmhost(args, case, command, folder / "best", GAP / 1000)
    times: list[float] = []
    while len(times) < 9 and sum(times) < 2:
        times.append(run_admmhost(args, case, command, folder / "ours", GAP))
    return min(times)


def judge_in_r(args: argparse.Namespace, case: str, command: str, folder: Path) -> tuple[float | None, Timing]:
    """Returns admmhost's worst gap and glmnet's timing. R prints a line after each fit."""
    file, loss = CASES[case]
    script = Path(__file__).with_suffix(".R")
    line = [args.rscript, script, command, loss, args.data / file, folder, str(not args.raw).upper(), str(GAP)]
    one_thread = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    ours, theirs = None, Timing(note="R failed")
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=one_thread) as r:
        assert r.stdout
        while True:
            watchdog = threading.Timer(args.cap + (START_UP if ours is None else 0), r.kill)
            watchdog.start()
            try:
                words = r.stdout.readline().split()
            finally:
                watchdog.cancel()
            match words:
                case ["admmhost", gap]:
                    ours = float(gap)
                case ["missed", threshold, gap, seconds]:
                    theirs.note = f"missed (worst gap {float(gap):.1e} at thresh {float(threshold):g}, in {float(seconds):.4g} s)"
                case ["reached", threshold, gap, seconds]:
                    theirs = Timing(float(seconds), float(gap), float(threshold))
                case []:
                    break
    if r.returncode < 0:
        theirs.note = f"a fit took over {args.cap:g} s" + theirs.note.replace("R failed", "").replace("missed", "; the last missed")
    return ours, theirs


def measure(args: argparse.Namespace, case: str, command: str) -> tuple[Timing, Timing]:
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), args.data / CASES[case][0]
        if ".csv" not in data.name:
            unpack_libsvm(data, folder)
        try:
            seconds = time_admmhost(args, case, command, folder)
        except (RuntimeError, subprocess.TimeoutExpired) as error:
            return Timing(note=str(error)), Timing(note="not run")
        gap, theirs = judge_in_r(args, case, command, folder)
    if gap is None or gap > GAP:
        return Timing(gap=gap, note=f"not confirmed (worst gap {gap})"), theirs
    return Timing(seconds, gap), theirs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("admmhost", help="the binary")
    parser.add_argument("data", type=Path, help="the folder with " + ", ".join(file for file, _ in CASES.values()))
    parser.add_argument("rscript", help="an Rscript that has glmnet")
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; all but diabetes by default")
    parser.add_argument("--only", choices=["path", "cv"])
    parser.add_argument("--raw", action="store_true", help="leave the columns unstandardised")
    parser.add_argument("--cap", type=float, default=120, help="most seconds for one path or cv (120)")
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    args = parser.parse_args()
    cases = args.case or list(CASES)[1:]
    if missing := [CASES[case][0] for case in cases if not (args.data / CASES[case][0]).exists()]:
        parser.error(f"{args.data} lacks {', '.join(missing)}")
    failed = False
    for case in cases:
        for command in [args.only] if args.only else ["path", "cv"]:
            ours, theirs = measure(args, case, command)
            ratio = theirs.seconds / ours.seconds if ours.seconds and theirs.seconds else None
            failed |= ours.seconds is None
            if args.json:
                print(json.dumps({"case": case, "command": command, "admmhost": asdict(ours), "glmnet": asdict(theirs), "ratio": ratio}))
            else:
                print(f"{case:10} {command:4}  admmhost {ours}  glmnet {theirs}" + (f"  ratio {ratio:.2f}" if ratio else ""))
            sys.stdout.flush()
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
