"""The estimators' answers, against scikit-learn's own solvers and the command line."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn import linear_model, svm
from sklearn.exceptions import ConvergenceWarning, NotFittedError

from admmhost import Classifier, Model, Regressor, loss, prox


def test_the_elastic_net_with_row_weights(diabetes):
    X, y = diabetes
    weights = np.arange(len(y)) % 4
    ours = Regressor(mu=0.6, l2=0.4, tol=1e-12).fit(X, y, weights)
    theirs = linear_model.ElasticNet(alpha=1, l1_ratio=0.6, tol=1e-12).fit(X, y, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert_allclose(ours.intercept_, theirs.intercept_)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)
    assert ours.result_.converged
    assert ours.result_.gap_is_bound


def test_several_targets_have_a_row_of_weights_each(diabetes):
    X, y = diabetes
    Y = np.column_stack([y, -y[::-1], y / 2])
    ours, theirs = Regressor(mu=1, tol=1e-12).fit(X, Y), linear_model.Lasso(1, tol=1e-12).fit(X, Y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-3)


def test_an_offset_is_an_exposure(diabetes):
    X, y = diabetes
    exposure = 1.0 + np.arange(len(y)) % 3
    ours = Regressor(loss="poisson", mu=0, tol=1e-12).fit(X, y, offset=np.log(exposure))
    theirs = linear_model.PoissonRegressor(alpha=0, tol=1e-10, solver="newton-cholesky").fit(X, y / exposure, exposure)
    assert_allclose(ours.predict(X, offset=np.log(exposure)), exposure * theirs.predict(X), rtol=1e-5)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced", {"b": 3}])
def test_ridge_logistic_regression(iris, classes, class_weight):
    X, y = iris[0][20:], np.array(["b", "B", "a"])[np.minimum(iris[1][20:], classes - 1)]
    ours = Classifier(mu=0, l2=0.1, tol=1e-12, class_weight=class_weight).fit(X, y)
    total = np.where(y == "b", 3, 1).sum() if isinstance(class_weight, dict) else len(y)
    theirs = linear_model.LogisticRegression(C=10 / total, tol=1e-10, class_weight=class_weight).fit(X, y)
    assert_array_equal(ours.classes_, theirs.classes_)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_softmax_on_two_classes_has_one_decision(iris):
    X, y = iris[0], iris[1] == 1
    model = Classifier(loss="softmax").fit(X, y)
    decision = model.decision_function(X)
    assert_allclose(decision, (X @ model.coef_.T + model.intercept_).ravel())
    assert_allclose(model.predict_proba(X)[:, 1], expit(decision))
    assert model.predict(X).dtype == bool


def test_a_two_class_loss_sets_each_class_against_the_rest(iris):
    X, y = iris
    ours = Classifier(loss=loss.SquaredHinge(), mu=0, l2=0.1, fit_intercept=False, tol=1e-12).fit(X, y)
    theirs = svm.LinearSVC(C=10 / len(y), dual=False, fit_intercept=False, tol=1e-10).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-5)
    assert not hasattr(ours, "predict_proba")


def test_a_script_and_its_params(diabetes, repository, monkeypatch):
    Regressor().fit(*diabetes)
    monkeypatch.chdir(repository / "scripts")  # after the host has started
    model = Regressor("custom-prox/main.go", mu=1, params={"knee": 1e9}, tol=1e-10).fit(*diabetes)
    assert_allclose(model.coef_, linear_model.Lasso(1, tol=1e-12).fit(*diabetes).coef_, atol=1e-3)


def test_a_plugin(diabetes, repository, command, tmp_path):
    command("build", repository / "scripts/custom-prox/main.go", "--out", tmp_path / "plugin")
    model = Regressor(tmp_path / "plugin", mu=1, params={"knee": 1e9}, tol=1e-10).fit(*diabetes)
    assert_allclose(model.coef_, linear_model.Lasso(1, tol=1e-12).fit(*diabetes).coef_, atol=1e-3)


def test_a_bundled_objective_gets_only_the_defaults_that_it_declares(iris):
    assert Classifier("multitask", params={"mu2": 0.01}).fit(*iris).score(*iris) > 0.9
    assert Regressor("multitask").fit(iris[0][:, :2], iris[0][:, 2:]).coef_.shape == (2, 2)


def test_a_warm_start_saves_passes(iris):
    X, y = iris[0], np.array(["x", "y", "z"])[iris[1]]
    model = Classifier(mu=0.001, warm_start=True)
    assert model.fit(X, y).result_.passes > 2 * model.fit(X, y).result_.passes


def test_stopping_short_warns_at_the_callers_line(iris):
    with pytest.warns(ConvergenceWarning, match="max_passes, short of tol") as caught:
        model = Classifier(mu=1e-4, max_passes=2).fit(*iris)
    assert caught[0].filename == __file__
    assert model.result_.status == "max_passes"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Regressor(mu=-1), "mu must be"),
        (Regressor(loss="hubr"), 'did you mean "huber"'),
        (Regressor("laso"), 'no plugin "laso"'),
        (Regressor("missing.go"), "missing.go"),
        (Regressor(params={"l3": 1}), "did you mean l2"),
        (Regressor(settings={"solver": {"tool": 1}}), "did you mean tol"),
        (Regressor(solver="newtn"), "newtn"),
        (Regressor(mu=1, params={"mu": 2}), "params.mu is given twice"),
        (Regressor(loss="softmax"), "use Classifier"),
        (Regressor("missing.go", loss=loss.Squared()), "must be given as text"),
        (Regressor(loss=prox.L1(1)), "the loss must be a loss.Loss"),
        (Classifier(class_weight={7: 2}), r"class_weight has the labels \[7\]"),
        (Classifier(settings={"data.positive": 1}), "takes no .*data.positive"),
    ],
)
def test_bad_parameters(iris, model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*iris)
    with pytest.raises(NotFittedError):
        model.predict(iris[0])


def test_the_command_line_predicts_from_a_saved_model(iris, command, tmp_path):
    frame = pd.DataFrame(iris[0], columns=list("abcd")).assign(plot=np.arange(150) % 3).astype({"plot": "category"})
    y = np.array(["setosa", "versicolor", "Virginica"])[iris[1]]
    model = Classifier().fit(frame, y)
    model.save(tmp_path / "model")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    rows = list(csv.reader(io.StringIO(command("predict", tmp_path / "model", "--data", tmp_path / "rows.csv"))))[1:]
    assert_array_equal([row[0] for row in rows], model.predict(frame))
    assert_allclose(np.array([row[1:4] for row in rows], float), model.predict_proba(frame), atol=1e-6)
    assert_array_equal(Classifier.load(tmp_path / "model").feature_names_in_, frame.columns)


def test_a_model_of_the_command_line_loads(repository, command, tmp_path):
    data = repository / "examples/data/diabetes.csv"
    command("run", "--plugin", "lasso", "--data", data, "--set", "params.mu=1", "--out", tmp_path)
    frame = pd.read_csv(data)
    X, y = frame.drop(columns="y"), frame["y"]
    assert_allclose(Regressor.load(tmp_path).predict(X), Regressor(mu=1).fit(X, y).predict(X))
    assert Model.load(tmp_path).feature_names == list(X.columns)
    with pytest.raises(ValueError, match="use Regressor"):
        Classifier.load(tmp_path)
    with pytest.raises(ValueError, match="not a folder saved by"):
        Regressor.load(tmp_path / "nothing")


@pytest.mark.parametrize("labels", [[-1, 1], [False, True], [2.0, 10.0], ["007", "7"], ["-", "NA"]])
def test_labels_survive_a_model_folder(iris, labels, tmp_path):
    y = np.array(labels)[iris[1] // 2]
    model = Classifier().fit(iris[0], y)
    model.save(tmp_path)
    loaded = Classifier.load(tmp_path).predict(iris[0])
    assert loaded.dtype == y.dtype
    assert_array_equal(loaded, model.predict(iris[0]))
