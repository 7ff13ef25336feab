#!/usr/bin/env python3
"""Check docs/counterparts.md: fit each model there with admmhost and with its peer, and compare the numbers.

    bench/counterparts.py ADMMHOST RSCRIPT

All fit one generated table. A row prints the greatest difference, as a share of the largest number, and the
exit code is 1 if any is above 1e-4. It needs scikit-learn, and glmnet 5 or later and gglasso in R.
"""

from __future__ import annotations

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import (
    compose,
    impute,
    metrics,
    model_selection,
    pipeline,
    preprocessing,
    svm,
)
from sklearn import linear_model as lm

WITHIN = 1e-4
ROWS, FEATURES = 200, ["x1", "x2", "x3", "x4", "x5", "x6"]
FILES = {
    "factors.csv": "feature,factor\nx1,0\nx2,3\nx3,0.5\nx6,inf\n",
    "bounds.csv": "feature,lower,upper\nx1,,0.2\nx2,-0.1,\n",
    "groups.csv": "feature,group\nx1,a\nx2,a\nx3,b\nx4,b\nx5,b\n",
}
Pair = tuple[str, Any, Any]  # a name, our numbers and the peer's


def generate() -> dict[str, Any]:
    random = np.random.default_rng(0)
    x = random.standard_normal((ROWS, len(FEATURES))) * [1, 2, 0.5, 1, 3, 1] + 0.5
    z = x @ [0.6, -0.3, 0.8, 0, 0.05, 0.1]
    offset, trials = 0.3 * random.standard_normal(ROWS), random.integers(1, 9, ROWS)
    return dict(zip(FEATURES, x.T, strict=True)) | {
        "y": 3 * z + 2 * random.standard_normal(ROWS),
        "y2": z + random.standard_normal(ROWS),
        "label": (z + random.logistic(size=ROWS) > 1.5).astype(int),
        "kind": np.digitize(z + random.standard_normal(ROWS), [0, 1]),
        "high": (z > 0.5).astype(int),
        "count": random.poisson(np.exp(z / 2 + offset)),
        "cost": random.gamma(2, np.exp(z / 2) / 2),
        "share": random.binomial(trials, 1 / (1 + np.exp(-z))) / trials,
        "time": np.ceil(10 * random.exponential(np.exp(-z))),
        "event": (random.random(ROWS) < 0.8).astype(int),
        "offset": offset,
        "trials": trials,
        "fold": np.arange(ROWS) % 5 + 1,
        "day": np.arange(ROWS),
        "site": np.digitize(z + random.standard_normal(ROWS), [-1, 0, 1]),
        "dose": np.where(random.random(ROWS) < 0.2, np.nan, z + random.standard_normal(ROWS)),
    }


class Ours:
    """Runs admmhost on the table, with the columns that no setting names ignored."""

    def __init__(self, admmhost: Path, folder: Path, columns: list[str]) -> None:
        self.admmhost, self.folder, self.columns = admmhost, folder, columns

    def call(self, command: str, plugin: str, target: str, settings: str) -> Any:
        used = FEATURES + ["dose"] * ("data.missing" in settings) + target.split(",") + [setting.split("=")[1] for setting in settings.split()]
        ignored = ",".join(name for name in self.columns if name not in used)
        line = [str(self.admmhost), command, "--plugin", plugin, "--data", "table.csv", "--out", command, "--json", "--quiet"]
        for setting in [f"data.target=[{target}]", f"data.ignore=[{ignored}]", "solver.tol=1e-11", *settings.split()]:
            line += ["--set", setting]
        return json.loads(subprocess.run(line, cwd=self.folder, stdout=subprocess.PIPE, check=True).stdout)

    def weights(self, target: str, settings: str, plugin: str = "lasso") -> Any:
        self.call("run", plugin, target, settings if "params.mu=" in settings else settings + " params.mu=0")
        return np.load(self.folder / "run" / "weights.npy")

    def scores(self, target: str, settings: str) -> list[float]:
        return [point[key] for key in ("score", "standard_error") for point in self.call("cv", "lasso", target, settings)["points"]]


def beside_glmnet(ours: Ours, table: dict[str, Any], rscript: str) -> Iterator[Pair]:
    printed = subprocess.run([rscript, Path(__file__).with_suffix(".R").resolve()], cwd=ours.folder, stdout=subprocess.PIPE, text=True, check=True)
    theirs = {name: [float(word) for word in words] for name, *words in csv.reader(printed.stdout.splitlines())}
    lam, alpha, mean_factor = 0.05, 0.3, 6.5 / 6
    net = f"params.mu={lam * alpha} params.l2={lam * (1 - alpha)}"
    for name, target, settings in [
        ("gaussian", "y", f"params.mu={lam}"),
        ("gaussian alpha", "y", f"params.mu={lam * alpha} params.l2={lam * (1 - alpha) / table['y'].std()}"),
        ("binomial alpha", "label", f"params.loss=logistic {net}"),
        ("binomial counts", "share", f"params.loss=binomial data.weights=trials params.mu={lam}"),
        ("multinomial", "kind", f"params.loss=softmax {net}"),
        ("poisson offset", "count", f"params.loss=poisson data.offset=offset {net}"),
        ("Gamma", "cost", f"params.loss=gamma {net}"),
        ("cox", "time,event", f"params.loss=cox {net}"),
        ("weights", "y", f"data.weights=trials params.mu={lam}"),
        ("no intercept", "label", f"params.loss=logistic data.intercept=false params.mu={lam}"),
        ("penalty.factor", "y", f"params.factors=factors.csv params.mu={lam / mean_factor}"),
        ("limits", "y", f"params.lower=bounds.csv params.upper=bounds.csv params.mu={lam}"),
    ]:
        yield f"glmnet {name}", ours.weights(target, settings + " data.standardize=true"), theirs[name]
    for name, target, settings in [("mgaussian", "y,y2", ""), ("grouped multinomial", "kind", "params.loss=softmax")]:
        yield f"glmnet {name}", ours.weights(target, f"{settings} params.mu={lam} data.standardize=true", "grouplasso"), theirs[name]
    yield "gglasso", ours.weights("y", f"params.groups=groups.csv params.mu={lam}", "grouplasso"), theirs["gglasso"]
    for name, target, settings in [
        ("deviance gaussian", "y", "cv.metric=deviance"),
        ("mse", "count", "cv.metric=mse params.loss=poisson"),
        ("mae", "y", "cv.metric=mae"),
        ("deviance binomial", "label", "cv.metric=deviance params.loss=logistic"),
        ("class", "label", "cv.metric=error params.loss=logistic"),
        ("auc", "label", "cv.metric=auc params.loss=logistic"),
        ("deviance poisson", "count", "cv.metric=deviance params.loss=poisson data.offset=offset"),
        ("deviance cox", "time,event", "cv.metric=deviance params.loss=cox"),
        ("C", "time,event", "cv.metric=c_index params.loss=cox"),
    ]:
        folds = " data.standardize=true cv.split=given cv.column=fold path.values=[0.1,0.02]"
        yield f"cv.glmnet {name}", ours.scores(target, settings + folds), theirs[name]


def beside_sklearn(ours: Ours, table: dict[str, Any]) -> Iterator[Pair]:
    x, n, tight = np.column_stack([table[name] for name in FEATURES]), ROWS, {"tol": 1e-12, "max_iter": 100_000}
    for model, target, settings in [
        (lm.Lasso(0.1, **tight), "y", "params.mu=0.1"),
        (lm.Lasso(0.1, positive=True, **tight), "y", "params.mu=0.1 params.lower=0"),
        (lm.Lasso(0.1, fit_intercept=False, **tight), "y", "params.mu=0.1 data.intercept=false"),
        (lm.Ridge(20), "y", f"params.l2={20 / n}"),
        (lm.ElasticNet(0.1, l1_ratio=0.3, **tight), "y", "params.mu=0.03 params.l2=0.07"),
        (lm.LogisticRegression(C=0.1, **tight), "label", f"params.loss=logistic params.l2={1 / (0.1 * n)}"),
        (lm.LogisticRegression(C=0.1, **tight), "kind", f"params.loss=softmax params.l2={1 / (0.1 * n)}"),
        (lm.LogisticRegression(C=0.1, l1_ratio=0.4, solver="saga", **tight), "label", f"params.loss=logistic params.mu={4 / n} params.l2={6 / n}"),
        (lm.LogisticRegression(C=0.1, class_weight="balanced", **tight), "label", f"params.loss=logistic data.class_weights=balanced params.l2={10 / n}"),
        (
            lm.LogisticRegression(C=0.1, class_weight={1: 3}, **tight),
            "label",
            f"params.loss=logistic data.class_weights={{1:3}} params.l2={10 / (n + 2 * table['label'].sum())}",
        ),
        (svm.SVC(kernel="linear", C=0.1, tol=1e-9), "high", f"params.loss=hinge params.l2={10 / n}"),
        (lm.PoissonRegressor(alpha=0.1, **tight), "count", "params.loss=poisson params.l2=0.1"),
        (lm.GammaRegressor(alpha=0.1, **tight), "cost", "params.loss=gamma params.l2=0.1"),
        (lm.TweedieRegressor(power=1.5, alpha=0.1, **tight), "count", "params.loss=tweedie(1.5) params.l2=0.1"),
        (lm.QuantileRegressor(quantile=0.8, alpha=0.02), "y", "params.loss=quantile(0.8) params.mu=0.02"),
    ]:
        yield f"{type(model).__name__} on {target}: {settings[:60]}", ours.weights(target, settings), model.fit(x, table[target]).coef_.T
    weighted = lm.Ridge(20).fit(x, table["y"], sample_weight=table["trials"])
    yield "sample_weight", ours.weights("y", f"data.weights=trials params.l2={20 / table['trials'].sum()}"), weighted.coef_
    both = np.column_stack([table["y"], table["y2"]])
    yield "MultiTaskLasso", ours.weights("y,y2", "params.mu=0.1", "grouplasso"), lm.MultiTaskLasso(0.1, **tight).fit(x, both).coef_.T

    given, forward = model_selection.PredefinedSplit(table["fold"]), model_selection.TimeSeriesSplit(6)
    lasso, logistic = lm.Lasso(0.1, **tight), lm.LogisticRegression(C=1 / (0.1 * 0.8 * n), **tight)
    by_fold = "cv.split=given cv.column=fold path.values=[0.1] data.standardize=true"
    for name, model, target, split, scorer, settings in [
        ("TimeSeriesSplit", lasso, "y", forward, "r2", "cv.split=forward cv.column=day cv.folds=6 path.values=[0.1] data.standardize=true cv.metric=r2"),
        ("pinball", lasso, "y", given, metrics.make_scorer(metrics.mean_pinball_loss), f"{by_fold} cv.metric=pinball"),
        ("f1", logistic, "label", given, "f1", f"{by_fold} params.loss=logistic params.mu=0 path.param=l2 cv.metric=f1"),
        ("f1_macro", logistic, "kind", given, "f1_macro", f"{by_fold} params.loss=softmax params.mu=0 path.param=l2 cv.metric=f1"),
    ]:
        scaled = pipeline.make_pipeline(preprocessing.StandardScaler(), model)
        yield name, ours.scores(target, settings)[0], model_selection.cross_val_score(scaled, x, table[target], cv=split, scoring=scorer).mean()

    steps = compose.make_column_transformer((preprocessing.OneHotEncoder(handle_unknown="ignore"), [0]), remainder=impute.SimpleImputer())
    coded = pipeline.make_pipeline(steps, preprocessing.StandardScaler(), lasso)
    errors = model_selection.cross_val_score(coded, np.column_stack([table["site"], table["dose"], x]), table["y"], cv=given, scoring="r2")
    yield "OneHotEncoder and SimpleImputer", ours.scores("y", f"{by_fold} data.categorical=site data.missing=mean cv.metric=r2")[0], errors.mean()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("admmhost", type=Path, help="the binary")
    parser.add_argument("rscript", help="an Rscript that has glmnet and gglasso")
    args = parser.parse_args()
    table, failed = generate(), False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.savetxt(folder / "table.csv", np.column_stack(list(table.values())), fmt="%.17g", delimiter=",", header=",".join(table), comments="")
        for file, text in FILES.items():
            (folder / file).write_text(text)
        ours = Ours(args.admmhost.resolve(), folder, list(table))
        for pairs in (beside_glmnet(ours, table, args.rscript), beside_sklearn(ours, table)):
            for what, got, want in pairs:
                difference = np.abs(np.ravel(got) - np.ravel(want)).max() / np.abs(want).max()
                failed |= not difference <= WITHIN
                print(f"{difference:8.1e}  {what}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
