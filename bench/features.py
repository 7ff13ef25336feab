#!/usr/bin/env python3
"""Time the product's features from end to end, on a small and a large generated input each, to find slow corners.

    bench/features.py ADMMHOST [--case REGEX] [--size small|large] [--folder DIR]

A row has the command's whole time, with --out and so with its figures; the reading and solving within that; its peak
memory; the whole time of predict on the same file; and that of the same fit from Python. Python hands its arrays to the
Go API, so its time also bounds that of host.Solve. Every solve has one thread, and is stopped after 3 seconds.
It needs Linux, pandas, pyarrow and the Python package.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import admmhost
from feature_inputs import Input, make

CAP = 3
STOPPED_SHORT = 3  # the exit code
SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"


@dataclass
class Case:
    """The features and the target are names in feature_inputs.py. The objective is bundled, or a folder of scripts/."""

    features: str
    target: str | None
    params: dict[str, Any]
    command: str = "run"
    objective: str = "lasso"
    settings: dict[str, Any] = field(default_factory=dict)


def fit(features: str, target: str, loss: str, mu: float = 0.002, **params: Any) -> Case:
    return Case(features, target, {"loss": loss, "mu": mu, **params})


def study(command: str, features: str, target: str, loss: str, objective: str = "lasso", **params: Any) -> Case:
    return Case(features, target, {"loss": loss, **params}, command, objective, {"path.count": 30, "path.ratio": 0.01})


def having(case: Case, settings: dict[str, Any]) -> Case:
    case.settings |= settings
    return case


def whole(features: str, objective: str, **params: Any) -> Case:
    return Case(features, None, params, objective=objective, settings={"data.matrix": True})


CASES = {
    "dense lasso": fit("dense", "number", "squared"),
    "dense gaps": having(fit("gaps", "number", "squared"), {"data.missing": "mean"}),
    "dense dropped rows": having(fit("gaps", "number", "squared"), {"data.missing": "drop"}),
    "dense bounds": fit("dense", "class", "logistic", lower=-0.1, upper=0.2, unpenalized=["1", "2"]),
    "dense class weights": having(fit("dense", "classes", "softmax"), {"data.class_weights": "balanced"}),
    "dense binomial": fit("dense", "share", "binomial"),
    "dense gamma": fit("dense", "amount", "gamma"),
    "dense tweedie": fit("dense", "count", "tweedie(1.5)"),
    "dense formula": fit("dense", "count", "exp(z) - y*z; link=log"),
    "dense cox": fit("dense", "survival", "cox"),
    "dense svm": fit("dense", "class", "hinge", 0, l2=1e-3),
    "dense l1 svm": fit("dense", "class", "hinge"),
    "dense svm of classes": having(fit("dense", "classes", "hinge", 0, l2=1e-3), {"data.one_hot": True}),
    "dense quantile": fit("dense", "number", "quantile(0.9)"),
    "dense quantile path": study("path", "dense", "number", "quantile(0.9)"),
    "dense cv by auc": having(study("cv", "dense", "class", "logistic"), {"cv.metric": "auc"}),
    "dense cv by c_index": having(study("cv", "dense", "survival", "cox"), {"cv.metric": "c_index"}),
    "wide cox path": study("path", "wide", "survival", "cox"),
    "wide quantile": fit("wide", "number", "absolute", 0.05),
    "wide svm": fit("wide", "class", "hinge", 0, l2=1),
    "wide l1 svm": fit("wide", "class", "hinge", 0.05),
    "wide bounded path": study("path", "wide", "number", "squared", lower=-1, upper=1),
    "sparse svm": fit("sparse", "class", "hinge", 0, l2=1e-4),
    "sparse svm, no intercept": having(fit("sparse", "class", "hinge", 0, l2=1e-4), {"data.intercept": False}),
    "sparse svm of classes": having(fit("sparse", "classes", "hinge", 0, l2=1e-4), {"data.one_hot": True}),
    "sparse l1 svm": fit("sparse", "class", "hinge", 3e-4),
    "sparse quantile": fit("sparse", "number", "absolute", 3e-4),
    "sparse cox": fit("sparse", "survival", "cox", 3e-4),
    "levels in Parquet": fit("parquet", "number", "squared", 1e-4),
    "levels poisson": fit("levels", "count", "poisson", 1e-4),
    "levels softmax": fit("levels", "classes", "softmax", 1e-4),
    "levels huber": fit("levels", "number", "huber(1)", 1e-4),
    "levels quantile": fit("levels", "number", "quantile(0.5)", 1e-4),
    "levels svm": fit("levels", "class", "hinge", 0, l2=1e-3),
    "levels logistic path": study("path", "levels", "class", "logistic"),
    "levels cox path": study("path", "levels", "survival", "cox"),
    "levels group path": study("path", "levels", "number", "squared", "grouplasso"),
    "levels group poisson": Case("levels", "count", {"loss": "poisson", "mu": 1e-4}, objective="grouplasso"),
    "levels cv": study("cv", "levels", "number", "squared"),
    "picture": whole("picture", "fusedlasso", graph="grid", mu=0, fusion=1e-6, loss="squared"),
    "picture with a hole": whole("hole", "fusedlasso", graph="grid", mu=0, fusion=1e-6, loss="squared"),
    "picture, absolute loss": whole("picture", "fusedlasso", graph="grid", mu=0, fusion=1e-5, loss="absolute"),
    "isotropic": whole("picture", "isotropic-tv"),
    "isotropic with a hole": whole("hole", "isotropic-tv"),
    "robust PCA": whole("low rank", "robust-pca"),
    "completion": whole("ratings", "matrix-completion", mu=0.02),
    "graphical lasso": whole("low rank", "graphical-lasso"),
}


def run(line: list[Any]) -> tuple[float, float, Any]:
    """The seconds, the peak in MB, and the JSON that was printed. GNU time's small process starts the peak afresh."""
    began = time.perf_counter()
    done = subprocess.run(["time", "-f", "%M", *line, "--json"], capture_output=True, text=True, check=False)
    if done.returncode not in (0, STOPPED_SHORT):
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - began, int(done.stderr.split()[-1]) * 1024 / 1e6, json.loads(done.stdout)


def from_python(case: Case, given: Input, objective: str, settings: dict[str, Any]) -> float:
    arguments: dict[str, Any] = {"objective": objective, "params": case.params, "settings": settings}
    began = time.perf_counter()
    if case.command == "cv":
        (admmhost.ClassifierCV if case.target == "class" else admmhost.RegressorCV)(**arguments).fit(given.X, given.y)
    else:
        (admmhost.solve if case.command == "run" else admmhost.path)(given.X, given.y, **arguments)
    return time.perf_counter() - began


def measure(binary: str, case: Case, given: Input, out: Path) -> list[str]:
    script = next((SCRIPTS / case.objective).glob("*.go"), None)
    settings = {"solver.threads": 1, "solver.max_time": CAP, **case.settings}
    keys = settings | {f"params.{name}": value for name, value in case.params.items()}
    line = [binary, case.command, *(["--script", script] if script else ["--plugin", case.objective]), *given.flags]
    line += [f"--set={key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in keys.items()]
    took, peak, summary = run([*line, "--out", out, "--quiet"])
    solved = summary["status"] in ("converged", "completed")
    predict = run([binary, "predict", out, *given.flags, "--out", f"{out}.csv"])[0] if case.target and case.command == "run" else None
    python = from_python(case, given, str(script or case.objective), settings) if solved else None
    times = [took, summary.get("load_seconds"), summary["solve_seconds"], predict, python]
    ending = summary.get("solver", "") + ("" if solved else f" **{summary['status']}**")
    return [*("" if seconds is None else f"{1e3 * seconds:.0f}" for seconds in times), f"{peak:.0f}", ending]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("admmhost", help="the binary")
    parser.add_argument("--case", default="", help="a regular expression; all by default")
    parser.add_argument("--size", action="append", choices=("small", "large"), help="both by default")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, for the next time")
    args = parser.parse_args()
    os.environ["ADMMHOST_BINARY"] = args.admmhost
    warnings.simplefilter("ignore", admmhost.ConvergenceWarning)
    admmhost.Regressor().fit([[0], [1]], [0, 1])  # starts the host
    print("| Case | Input | Command, ms | Reading | Solving | `predict` | Python | Peak, MB | Solver |\n" + "| --- " * 9 + "|")
    with tempfile.TemporaryDirectory() as temporary:
        for size in args.size or ("small", "large"):
            for name in filter(re.compile(args.case).search, CASES):
                case = CASES[name]
                given = make(case.features, case.target, size == "large", (args.folder or Path(temporary)) / size)
                cells = measure(args.admmhost, case, given, Path(temporary) / case.command)
                print("|", " | ".join([name, "{} × {}".format(*given.X.shape), *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
