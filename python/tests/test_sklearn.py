"""scikit-learn's conventions, by its own checks and tools."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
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
