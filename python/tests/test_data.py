"""Every form of the same data gives the same model."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from admmhost import Classifier, Regressor, loss, prox, solve


def with_repeats(X, kind):
    """A compressed matrix that stores each entry as two halves."""
    once = kind(X / 2)
    return kind((once.data.repeat(2), once.indices.repeat(2), 2 * once.indptr), X.shape)


FORMS = {
    "fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "float32": lambda X: X.astype(np.float32),
    "float32 fortran": lambda X: np.asfortranarray(X, np.float32),
    "int8": lambda X: X.astype(np.int8),
    "big-endian": lambda X: X.astype(">f8"),
    "lists": np.ndarray.tolist,
    "csr": sparse.csr_matrix,
    "csc": sparse.csc_array,
    "coo of int": lambda X: sparse.coo_matrix(X.astype(int)),
    "csr with repeats": lambda X: with_repeats(X, sparse.csr_matrix),
    "csc with repeats": lambda X: with_repeats(X, sparse.csc_matrix),
    "frame": pd.DataFrame,
    "frame of columns": lambda X: pd.concat([pd.Series(column) for column in X.T], axis=1).astype({0: int}),
    "mixed frame": lambda X: pd.DataFrame(X).astype({0: "Int64", 1: np.float32, 2: object}),
    "sparse frame": lambda X: pd.DataFrame(X).astype(pd.SparseDtype(float, 0)),
}


@pytest.mark.parametrize("rows", [50, 30_011])  # the second is converted in blocks, which wait in the pipe
@pytest.mark.parametrize("form", FORMS)
def test_forms_of_x(form, rows):
    draw = np.random.default_rng(0)
    X = draw.integers(-2, 3, (rows, 21)).astype(float)
    y = X @ np.arange(21) + draw.standard_normal(rows)
    expected = np.linalg.lstsq(X, y, rcond=None)[0]
    given = FORMS[form](X)
    model = Regressor(mu=0, fit_intercept=False, tol=1e-12).fit(given, y)
    assert_allclose(model.coef_, expected, atol=1e-5)
    assert_allclose(model.predict(given), X @ model.coef_, atol=1e-9)


@pytest.mark.parametrize("form", ["fortran", "int8", "frame", "frame of columns", "csr"])
def test_python_never_copies_x_whole(form):
    X = np.random.default_rng(0).integers(1, 9, (10_000, 250)).astype(float)
    given, y = FORMS[form](X), X[:, 0].copy()
    tracemalloc.start()
    Regressor(mu=1).fit(given, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@pytest.fixture
def table():
    draw = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(90),
            "town": draw.choice(["Ayr", "Bath", "Cork"], 90),
            "age": draw.normal(size=90),
            "grade": pd.Categorical(draw.choice([1, 2], 90), [1, 2, 3]),
            "member": draw.random(90) < 0.5,
        }
    )
    return frame, frame["age"] + (frame["town"] == "Bath") - 2 * (frame["grade"] == 2) + draw.normal(size=90) / 9


def test_categories_and_text_get_a_feature_a_level(table):
    frame, y = table
    before = frame.copy()
    model = Regressor(l2=0.01, tol=1e-12).fit(frame, y)
    names = model.model_.feature_names
    assert names == ["id", "town=Ayr", "town=Bath", "town=Cork", "age", "grade=1", "grade=2", "member"]
    coded = pd.get_dummies(frame, prefix_sep="=")[names].to_numpy(float)
    assert_allclose(model.coef_, Regressor(l2=0.01, tol=1e-12).fit(coded, y).coef_, atol=1e-5)
    some = frame["town"] == "Cork"  # whose own codes differ from those in training
    assert_allclose(model.predict(frame[some]), coded[some] @ model.coef_ + model.intercept_)
    pd.testing.assert_frame_equal(frame, before)


def test_an_unseen_level_warns(table):
    frame, y = table
    model = Regressor().fit(frame, y)
    with pytest.warns(UserWarning, match="Derry"):
        assert np.isfinite(model.predict(frame.assign(town="Derry"))).all()


def test_params_name_the_frames_columns(table):
    frame, y = table
    model = Regressor("grouplasso", mu=100, params={"unpenalized": ["town"]}).fit(frame, y)
    assert {name[:4] for name in np.array(model.model_.feature_names)[model.coef_ != 0]} == {"town"}


@pytest.mark.filterwarnings("error::UserWarning")
def test_missing_values(table):
    frame, y = table
    gaps = frame.astype({"age": "Float64"})
    gaps.loc[3, "age"] = pd.NA
    with pytest.raises(ValueError, match='missing="mean"'):
        Regressor().fit(gaps, y)
    filled = gaps.fillna({"age": gaps["age"].mean()})
    assert_allclose(
        Regressor(missing="mean").fit(gaps, y).predict(gaps), Regressor().fit(filled, y).predict(filled), atol=1e-3
    )
    dropped = Regressor(missing="drop").fit(gaps, y)
    assert_allclose(dropped.coef_, Regressor().fit(frame.drop(3), y.drop(3)).coef_, atol=1e-6)
    with pytest.warns(UserWarning, match="1 of the 90 rows"):
        assert_array_equal(np.flatnonzero(np.isnan(dropped.predict(gaps))), [3])
    with pytest.warns(UserWarning, match="1 of the 90"), pytest.raises(ValueError, match="row 3 of X lacks a value"):
        Classifier(missing="drop").fit(gaps, y > 0).predict(gaps)


@pytest.mark.parametrize("column", [pd.date_range("2020", periods=90), [1.5, "n/a"] * 45, np.full(90, 1j)])
def test_a_column_that_is_neither_numbers_nor_text_is_refused(table, column):
    with pytest.raises(ValueError, match="the column 'odd' holds"):
        Regressor().fit(table[0].assign(odd=column), table[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": np.ones(8)}, "X has 4 rows, and y has 8"),
        ({"y": np.ones((4, 1, 1))}, r"y has the shape \(4, 1, 1\)"),
        ({"y": [1, 2, np.inf, 4]}, "not finite"),
        ({"y": [1j, 2, 3, 4]}, "real numbers"),
        ({"y": None}, "no targets"),
        ({"sample_weight": []}, "sample_weight has 0"),
        ({"sample_weight": [1, -1, 1, 1]}, "negative weight"),
        ({"X": np.ones(4)}, r"not of shape \(4,\)"),
        ({"X": np.ones((0, 2))}, r"not of shape \(0, 2\)"),
        ({"X": np.ma.masked_equal(np.eye(4), 1)}, "NaN"),
    ],
)
def test_bad_data(change, message):
    given = {"X": np.eye(4), "y": np.arange(4)} | change
    with pytest.raises(ValueError, match=message):
        solve(given.pop("X"), given.pop("y"), loss.Squared(), prox.L1(1), **given)


def test_numbers_that_were_read_as_text_are_not_taken_for_levels(diabetes):
    X, y = diabetes
    frame = pd.DataFrame({"bmi": ["?", *map(str, X[1:, 2])]})
    with pytest.raises(ValueError, match="'bmi' holds numbers as text"):
        Regressor().fit(frame, y)
    assert Regressor(mu=1).fit(frame.astype("category"), y).predict(frame).shape == y.shape


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_missing_label_is_named(iris, missing):
    with pytest.raises(ValueError, match="y has missing labels"):
        Classifier().fit(iris[0], pd.Series([missing] + ["a", "b"] * 74 + ["a"], dtype=object))


def test_a_long_frame_of_separate_columns_arrives_whole():
    X = np.random.default_rng(0).normal(size=(9001, 30))
    frame = pd.DataFrame({str(j): X[:, j].copy() for j in range(30)}, copy=False)
    model = Regressor().fit(frame, X[:, 0])
    assert_allclose(model.predict(frame), X @ model.coef_ + model.intercept_, atol=1e-12)
