"""glmnet and gglasso, in an R process that runs fit.R and lasts for a whole sweep."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from peers import Array, Fit
from scipy import sparse

from family.problem import Problem
from family.python_peers import GLM_FAMILIES


def start(p: Problem, folder: Path, package: str, approach: int) -> Fit:
    """A single strength is the last of `approach` values, which both packages are often faster with."""
    lambdas, alpha = p.strengths + p.l2, p.mu / (p.mu + p.l2) if p.l2 else 1
    if approach > 1 and not p.is_path:
        lambdas = np.geomspace(p.threshold() / max(alpha, 0.01), lambdas[0], approach)
    x = p.columns.by_column()
    matrix = {"values": x.data, "index": x.indices, "start": x.indptr} if sparse.issparse(x) else {"values": x.T}
    for name, array in {**matrix, "y": p.y.T, "lambda": lambdas}.items():
        array.tofile(folder / name)
    count, height, outputs = p.shape
    settings = {
        "package": package,
        "family": "mgaussian" if p.penalty == "rows" else GLM_FAMILIES[p.loss],
        "rows": len(p.y),
        "features": height - 1,
        "kept": count,
        "alpha": alpha,
        "group": p.group,
        "nonnegative": int(p.penalty == "nonnegative"),
    }
    assignments = ", ".join(f"{name} = {json.dumps(value)}" for name, value in settings.items())
    (folder / "settings").write_text(f"list({assignments})\n")
    r = subprocess.Popen(
        [Path(sys.executable).with_name("Rscript"), Path(__file__).resolve().with_name("fit.R")],
        cwd=folder,
        env=os.environ | {"TMPDIR": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def fit(tol: float) -> tuple[Array, float, float]:
        print(tol, file=r.stdin, flush=True)
        if not (r.stdout and (times := r.stdout.readline().split())):
            raise RuntimeError("R stopped")
        by_output = np.fromfile(folder / "solutions").reshape(outputs, count, height)
        return np.moveaxis(by_output, 0, 2), float(times[0]), float(times[1])

    return fit
