import os
import subprocess
from pathlib import Path

os.environ["SCIPY_ARRAY_API"] = "1"  # before SciPy is imported, or scikit-learn skips one of its checks

import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.preprocessing import scale

import admmhost


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def diabetes():
    X, y = load_diabetes(return_X_y=True)
    return scale(X), y


@pytest.fixture
def iris():
    X, y = load_iris(return_X_y=True)
    return scale(X), y


@pytest.fixture
def command():
    """Runs the package's binary as the command line, and gives what it printed."""
    return lambda *args: subprocess.run([admmhost.binary(), *args], capture_output=True, text=True, check=True).stdout
