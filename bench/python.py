#!/usr/bin/env python3
"""Time the Python package: a small fit, what a large array adds to a call, a callback, and a grid search beside liblinear.

    bench/python.py [--case small|large|callback|grid]

It needs the package installed, and Linux for the memory. Every solve has one thread. A call's added time is its whole
time less what the Go API takes too: the host's check of the values, and its solve. Its added memory is the rise in the
peaks of both processes. The grid searches are of l1 logistic regression, each at its default tolerance.
"""

from __future__ import annotations

import argparse
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import admmhost
import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, load_digits, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import scale


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def median_ms(work: Callable[[], object], repeats: int) -> float:
    return 1e3 * float(np.median([seconds(work) for _ in range(repeats)]))


def small() -> None:
    X, y = load_diabetes(return_X_y=True)
    ours = partial(admmhost.Regressor(mu=0.1, threads=1).fit, X, y)
    first = 1e3 * seconds(ours)
    theirs = median_ms(partial(Lasso(alpha=0.1, tol=1e-6).fit, X, y), 300)
    print(
        f"diabetes: first fit {first:.1f} ms, then {median_ms(ours, 300):.2f} ms; scikit-learn's Lasso {theirs:.2f} ms"
    )


def memory_mb(field: str) -> float:
    """The sum over this process and its children."""
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    total = 0
    for process in ("self", *children):
        fields = dict(line.split(":") for line in Path(f"/proc/{process}/status").read_text().splitlines())
        total += int(fields[field].split()[0])
        Path(f"/proc/{process}/clear_refs").write_text("5")  # starts the peak afresh
    return total * 1024 / 1e6


def large() -> None:
    draw = np.random.default_rng(0)
    X = draw.standard_normal((125_000, 100))
    y = X[:, :10].sum(axis=1) + draw.standard_normal(len(X))
    model = admmhost.Regressor(mu=0.1, threads=1).fit(X[:100], y[:100])
    print(f"100 MB: one copy by NumPy takes {median_ms(X.copy, 9):.1f} ms")
    for name, given in ("C order", X), ("Fortran order", np.asfortranarray(X)), ("pandas frame", pd.DataFrame(X)):
        time.sleep(2.5)  # an idle host gives back its memory
        before = memory_mb("VmRSS")
        model.fit(given, y)
        added = memory_mb("VmHWM") - before
        times = [(seconds(partial(model.fit, given, y)), model.result_.summary) for _ in range(9)]
        whole = 1e3 * np.median([took for took, _ in times])
        beyond = 1e3 * np.median([took - host["load_seconds"] - host["solve_seconds"] for took, host in times])
        print(f"  {name}: a fit takes {whole:.1f} ms, of which the call adds {beyond:.1f}; {added:.0f} MB in all")


def callback() -> None:
    draw = np.random.default_rng(0)
    X = draw.standard_normal((100_000, 50))
    y = X[:, 0] + draw.standard_normal(len(X))

    def log_cosh(z: Any, y: Any) -> tuple[Any, Any]:
        return np.logaddexp(z - y, y - z), np.tanh(z - y)

    for name, loss in ("NumPy", admmhost.loss.Custom(log_cosh)), ("a formula", admmhost.loss.Named("log(cosh(z - y))")):
        took = median_ms(partial(admmhost.solve, X, y, loss, admmhost.prox.L1(0.05), threads=1), 3)
        print(f"log cosh on 100,000 x 50, by {name}: {took:.0f} ms")


def search(X: Any, y: Any, intercept: bool) -> None:
    """liblinear penalises an intercept, so only without one are the problems the same."""
    folds, mus = StratifiedKFold(5), np.geomspace(0.1, 1e-3, 20)
    rows, _ = next(folds.split(X, y))

    def objective(model: Any, mu: float) -> float:
        losses = np.logaddexp(0, (1 - 2 * y[rows]) * model.fit(X[rows], y[rows]).decision_function(X[rows]))
        return float(losses.mean() + mu * np.abs(model.coef_).sum())

    def ours(mu: float = 1, tol: float = 1e-6) -> Any:
        return admmhost.Classifier(mu=mu, tol=tol, fit_intercept=intercept, threads=1)

    def theirs(mu: float = 1, tol: float = 1e-4) -> Any:
        C = 1 / (mu * len(rows))
        return LogisticRegression(l1_ratio=1, solver="liblinear", C=C, tol=tol, fit_intercept=intercept, random_state=0)

    def run(name: str, make: Callable[..., Any], values: dict[str, Any]) -> float:
        excess = max(objective(make(mu), mu) / objective(ours(mu, 1e-10), mu) - 1 for mu in mus[::3])
        searcher = GridSearchCV(make(), values, cv=folds)
        took = min(seconds(partial(searcher.fit, X, y)) for _ in range(2))
        print(f"  {name}: {took:.2f} s, accuracy {searcher.best_score_:.4f}, objective within {excess:.0e}")
        return took

    took = run("admmhost", ours, {"mu": mus})
    peer = run("liblinear", theirs, {"C": 1 / (mus * len(rows))})
    floor = seconds(partial(GridSearchCV(DummyClassifier(), {"random_state": range(len(mus))}, cv=folds).fit, X, y))
    along = admmhost.ClassifierCV(mu=mus, cv=folds, metric="accuracy", fit_intercept=intercept, threads=1)
    path = seconds(partial(along.fit, X, y))
    print(f"  ratio {peer / took:.1f}, though GridSearchCV alone takes {floor:.2f} s")
    print(f"  ClassifierCV: {path:.2f} s, accuracy {along.best_score_:.4f}, ratio {peer / path:.1f}")


def grid() -> None:
    digits, digit = load_digits(return_X_y=True)
    tables = {
        "digits, odd or even": (digits, digit % 2),
        "made-up columns": make_classification(5000, 100, n_informative=20, n_redundant=0, random_state=0),
    }
    for name, (X, y) in tables.items():
        for intercept in (True, False):
            print(f"{name}, {X.shape[0]} x {X.shape[1]}, 20 values, 5 folds, intercept {intercept}:")
            search(scale(X), y, intercept)


def main() -> None:
    cases = {case.__name__: case for case in (small, large, callback, grid)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--case", action="append", choices=cases, help="may be repeated; all by default")
    for name in parser.parse_args().case or cases:
        cases[name]()


if __name__ == "__main__":
    main()
