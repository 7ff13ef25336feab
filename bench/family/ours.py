"""Runs admmhost on a problem, and judges the weights that it saves."""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from peers import Array
from scipy import sparse

from family.problem import Problem

SCRIPT = Path(__file__).resolve().with_name("objective") / "main.go"


def objective_settings(p: Problem) -> dict[str, object]:
    """A bundled objective where there is one, and else the script."""
    match p.penalty:
        case "l1":
            return {"objective.plugin": "lasso", "params.mu": p.mu, "params.l2": p.l2}
        case "nuclear":
            return {"objective.plugin": "multitask", "params.mu1": 0, "params.mu2": p.mu}
        case "grid":
            graph = f"grid:{p.side}x{p.side}"
            return {"objective.plugin": "fusedlasso", "params.mu": 0, "params.fusion": p.mu, "params.graph": graph}
    return {"objective.script": SCRIPT, "params.penalty": p.penalty, "params.mu": p.mu, "params.group": p.group}


def write_data(p: Problem, folder: Path) -> dict[str, object]:
    """Saves the columns as they were before standardising, and gives the settings that read them."""
    features, targets = folder / "x.npz", folder / "y.npy"
    np.save(targets, p.y.argmax(axis=1) if p.loss == "softmax" else p.y)
    if p.is_signal:
        return {"data.train": targets}
    if sparse.issparse(p.columns.raw):
        sparse.save_npz(features, p.columns.raw, compressed=False)
    else:
        np.savez(features, X=p.columns.raw)
    return {"data.train": features, "data.labels": targets, "data.standardize": "true"}


@dataclass(frozen=True)
class Solver:
    """Its methods raise RuntimeError unless admmhost converges."""

    problem: Problem
    command: list[str]
    out: Path
    cap: float

    def run(self, *flags: str) -> Any:
        try:
            done = subprocess.run(
                [*self.command, *flags], capture_output=True, text=True, timeout=self.cap, check=False
            )
        except subprocess.TimeoutExpired:
            raise RuntimeError(f"admmhost took over {self.cap:g} s") from None
        result = json.loads(done.stdout or "{}")
        if result.get("status") != "converged":
            raise RuntimeError(f"admmhost: {result.get('error') or result.get('status') or done.stderr.strip()}")
        return result

    def seconds(self) -> float:
        """The best of three solves at the default tolerance."""
        return min(float(self.run()["solve_seconds"]) for _ in range(3))

    def objectives(self, *flags: str) -> Array:
        p, result = self.problem, self.run(f"--out={self.out}", *flags)
        solutions = np.zeros(p.shape)
        w = solutions[:, 1:]
        if p.is_path:  # of one output
            table = np.loadtxt(self.out / "path-weights.csv", delimiter=",", skiprows=1, usecols=(0, 2, 4), ndmin=2)
            point, feature = table[:, :2].astype(int).T - 1
            w[point, feature, 0] = table[:, 2]
        else:
            w[0] = np.load(self.out / "weights.npy").reshape(w.shape[1:])
        solutions[:, 0] = [point["intercept"] for point in result.get("points", [result])] + p.columns.centre @ w
        w *= p.columns.deviation[:, None]
        return p.objectives(solutions)


def prepare(binary: str, p: Problem, folder: Path, threads: int, cap: float) -> Solver:
    settings = write_data(p, folder) | objective_settings(p) | {"params.loss": p.loss, "solver.threads": threads}
    if p.is_path:
        settings["path.values"] = p.strengths.tolist()
    flags = [f"--set={key}={value}" for key, value in settings.items()]
    return Solver(p, [binary, "path" if p.is_path else "run", "--json", "--quiet", *flags], folder / "out", cap)
