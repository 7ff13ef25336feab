"""scikit-learn's conventions, by its own checks and tools."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from admmhost import Classifier, ClassifierCV, Param, Problem, Regressor, RegressorCV, linop, loss, prox

ESTIMATORS = [Regressor, Classifier, RegressorCV, ClassifierCV]


@pytest.mark.filterwarnings("error::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("kind", ESTIMATORS)
def test_check_estimator(kind):
    estimator_checks.check_estimator(kind())


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_column_names_are_kept_and_compared(kind):
    estimator_checks.check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize("backend", ["loky", "threading", "multiprocessing"])
def test_a_parallel_grid_search_over_a_pipeline_equals_a_serial_one(iris, backend):
    from joblib import parallel_backend

    pipeline, grid = make_pipeline(StandardScaler(), Classifier(threads=1)), {"classifier__mu": [1, 0.1, 0.01]}
    serial = GridSearchCV(pipeline, grid, scoring="neg_log_loss").fit(*iris)
    with parallel_backend(backend):
        parallel = GridSearchCV(pipeline, grid, scoring="neg_log_loss", n_jobs=2, error_score="raise").fit(*iris)
    assert_array_equal(parallel.cv_results_["mean_test_score"], serial.cv_results_["mean_test_score"])
    assert parallel.best_params_ == {"classifier__mu": 0.01}


def test_an_estimator_of_atoms_clones_and_pickles(diabetes):
    X, y = diabetes
    problem = Problem(loss.Huber(30), prox.L1(Param("mu")), prox.L1(Param("mu") / 2).of(linop.Diff(10)))
    model = clone(Regressor(problem, mu=1)).fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.predict(X), model.predict(X))
    assert_allclose(copy.fit(X, y).coef_, model.coef_)
    assert np.count_nonzero(model.coef_) > 0
    assert "prox.L1(Param(name='mu', factor=0.5)).of(linop.Diff(10, 1))" in repr(problem)


@pytest.mark.parametrize(
    ("model", "has"),
    [
        (Classifier(), True),
        (Classifier(loss="hinge"), False),
        (ClassifierCV(params={"loss": "squared-hinge"}, count=3), False),
        (Classifier(loss=loss.Logistic()), True),
        (Classifier(Problem(loss.Hinge(), prox.L1(1))), False),
        (Classifier(Problem(loss.Softmax(), prox.L1(1))), True),
    ],
)
def test_an_ensemble_can_tell_before_fitting_whether_there_are_probabilities(iris, model, has):
    assert hasattr(model, "predict_proba") == has == hasattr(clone(model).fit(*iris), "predict_proba")


@pytest.mark.parametrize(("name", "classes"), [("logistic", 2), ("logistic", 3), ("softmax", 2), ("softmax", 3)])
def test_log_probabilities_do_not_underflow(iris, name, classes):
    X, y = iris
    model = Classifier(loss=name).fit(X, y % classes)
    assert_allclose(np.exp(model.predict_log_proba(X)), model.predict_proba(X), atol=1e-12)
    assert np.isfinite(model.predict_log_proba(1e4 * X)).all()


def test_a_cox_model_scores_by_concordance_and_takes_records(diabetes):
    X, time = diabetes
    event = np.arange(len(X)) % 3 > 0
    model = Regressor(loss="cox").fit(X, np.c_[time, event])
    records = np.rec.fromarrays([event, time])  # as scikit-survival has them
    assert_array_equal(clone(model).fit(X, records).coef_, model.coef_)
    risk = model.predict(X)
    first = event[:, None] & ((time[:, None] < time) | (time[:, None] == time) & ~event)
    assert model.score(X, records) == pytest.approx((risk[:, None] > risk)[first].mean())


@pytest.mark.skipif(not hasattr(Regressor, "get_metadata_routing"), reason="needs scikit-learn 1.3")
def test_offsets_and_groups_are_routed(diabetes):
    X, y = diabetes
    offset, groups = 100 * np.sin(np.arange(len(y))), np.arange(len(y)) % 9
    with config_context(enable_metadata_routing=True):
        model = Regressor().set_fit_request(offset=True).set_score_request(offset=True)
        assert cross_val_score(model, X, y + offset, params={"offset": offset}).min() > 0.65
        nested = RegressorCV(cv=GroupKFold(3), count=5)
        assert cross_val_score(nested, X, y, cv=GroupKFold(3), params={"groups": groups}).min() > 0.3


def test_one_sample_weight_stands_for_all(diabetes):
    assert_allclose(Regressor().fit(*diabetes, sample_weight=2.0).coef_, Regressor().fit(*diabetes).coef_, atol=1e-3)
