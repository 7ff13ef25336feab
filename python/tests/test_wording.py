"""The host's messages, as a user of Python reads them."""

import re

import numpy as np
import pandas as pd
import pytest

import admmhost
from admmhost import ConvergenceWarning, Regressor, RegressorCV

X, Y = np.arange(12.0).reshape(6, 2) ** 2, np.arange(6.0)
GAP = np.where(X == 25, np.nan, X)


@pytest.mark.parametrize(
    ("call", "part"),
    [
        (lambda: Regressor().fit(GAP, Y), "X[2, 1]"),
        (lambda: Regressor().fit(pd.DataFrame({"data.missing": ["a", None] * 3}), Y), '"data.missing"'),
        (lambda: Regressor().fit(pd.DataFrame({"a": ["a", None] * 3}), Y), 'missing="mean"'),
        (lambda: Regressor().fit(X, GAP[:, 1]), "y[2]"),
        (lambda: Regressor().fit(X, Y, -Y), "the row at position 1"),
        (lambda: Regressor().fit(X, list("abcabc")), "use Classifier"),
        (lambda: Regressor().fit(X, Y, offset=Y).predict(X), "fitted with an offset"),
        (lambda: Regressor("multitask").fit(X, Y, tasks=Y % 2).predict(X), "fitted with tasks"),
        (
            lambda: Regressor(loss="cox").fit(np.c_[:50], np.c_[np.arange(50) % 2, np.arange(50) / 7]),
            "y must have the time first",
        ),
        (lambda: Regressor(loss="cox").fit(X, Y), "and then the event; "),
        (lambda: Regressor(mu=-1).fit(X, Y), "mu must be"),
        (lambda: Regressor(settings={"solver.beta": "x"}).fit(X, Y), 'settings["solver.beta"]'),
        (lambda: RegressorCV(cv=1).fit(X, Y), "cv must be at least 2"),
        (lambda: admmhost.solve(X, Y, objective="lasso"), 'params={"mu": VALUE}, or let RegressorCV'),
    ],
)
def test_errors_name_arguments_and_positions(call, part):
    with pytest.raises(ValueError, match=re.escape(part)) as raised:
        call()
    assert not re.search(r'--set|`admmhost|(?<!")\b(data|params|solver|cv)\.\w', str(raised.value))


def test_warnings_and_notes_do_too(diabetes):
    with pytest.warns(ConvergenceWarning, match="raise max_time"):
        Regressor(max_time=1e-9).fit(*diabetes)
    assert "standardize=True" in " ".join(Regressor().fit(X * [1, 1e6], Y / 7).result_.notes)
