"""The cross-validated estimators, against scikit-learn's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso
from sklearn.model_selection import GroupKFold, KFold, PredefinedSplit, ShuffleSplit, TimeSeriesSplit, cross_val_score

from admmhost import Classifier, ClassifierCV, Problem, RegressorCV, loss, prox

MUS = [10, 3, 1, 0.3, 0.1]


@pytest.mark.parametrize(
    "splitter",
    [
        KFold(4, shuffle=True, random_state=0),
        GroupKFold(4),
        TimeSeriesSplit(3),
        PredefinedSplit(np.arange(440) % 4 - 1),
    ],
)
def test_scores_on_a_splitters_folds(diabetes, splitter):
    X, y = diabetes[0][:440], diabetes[1][:440]
    groups = np.arange(440) // 11 if isinstance(splitter, GroupKFold) else None
    ours = RegressorCV(mu=MUS, cv=splitter, metric="mse", tol=1e-10).fit(X, y, groups=groups)
    scores = [
        -cross_val_score(
            Lasso(mu, tol=1e-12, max_iter=10**5), X, y, groups=groups, cv=splitter, scoring="neg_mean_squared_error"
        ).mean()
        for mu in MUS
    ]
    assert_allclose(ours.cv_results_["score"], scores, rtol=1e-5)
    assert_allclose(ours.cv_results_["param_mu"], MUS)
    assert ours.mu_ == MUS[np.argmin(scores)]
    assert_allclose(ours.coef_, Lasso(ours.mu_, tol=1e-12, max_iter=10**5).fit(X, y).coef_, atol=1e-4)


def test_overlapping_splits_are_refused(diabetes):
    with pytest.raises(ValueError, match="use GridSearchCV"):
        RegressorCV(cv=ShuffleSplit(3, random_state=0)).fit(*diabetes)


def test_groups_stay_together():
    # Each group has a column of its own, which predicts it only from its own rows.
    groups = np.arange(200) // 10
    X, y = np.eye(20)[groups], np.random.default_rng(0).standard_normal(20)[groups]
    model = RegressorCV(cv=5, metric="mse", count=20)
    assert model.fit(X, y).best_score_ < 0.1 < model.fit(X, y, groups=groups.astype(str)).best_score_


def test_two_parameters_and_the_one_standard_error_rule(iris):
    best = ClassifierCV(l2=[0.1, 0.001], count=10, cv=3).fit(*iris)
    simple = ClassifierCV(l2=[0.1, 0.001], count=10, cv=3, choose="1se").fit(*iris)
    assert len(best.cv_results_["param_l2"]) == 20
    assert simple.mu_ > best.mu_
    assert simple.best_params_["l2"] == best.best_params_["l2"] == 0.001
    assert_allclose(simple.coef_, Classifier(**simple.best_params_, tol=1e-10).fit(*iris).coef_, atol=1e-4)


def test_a_problem_of_atoms_is_scaled_as_a_whole(diabetes):
    atoms = RegressorCV(Problem(loss.Squared(), prox.L1(2)), count=10).fit(*diabetes)
    assert_allclose(2 * atoms.mu_, RegressorCV(count=10).fit(*diabetes).mu_)
