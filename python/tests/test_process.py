"""The life of the host's process."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from admmhost import HostError, Regressor, _host, loss, prox, solve

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they read /proc")


def host_pid():
    """That of the host which answered last, and will answer next."""
    return _host._idle[-1].process.pid


def has_ended(pid):
    for _ in range(500):
        try:
            if Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.01)
    return False


def solve_for(seconds, data, **settings):
    terms = loss.Squared(), prox.L1(1)
    return solve(*data, *terms, solver="stoc-admm", tol=0, max_time=seconds, threads=1, **settings)


def test_one_host_serves_every_call_and_survives_bad_input(diabetes):
    Regressor().fit(*diabetes)
    first = host_pid()
    with pytest.raises(ValueError, match="mu"):
        Regressor(mu=-1).fit(*diabetes)
    Regressor().fit(*diabetes).predict(diabetes[0])
    assert host_pid() == first


def test_a_dead_host_is_replaced(diabetes):
    Regressor().fit(*diabetes)
    idle = _host._idle[-1].process
    idle.kill()
    idle.wait()
    Regressor().fit(*diabetes)
    threading.Timer(0.1, os.kill, (host_pid(), signal.SIGKILL)).start()
    with pytest.raises(HostError, match="killed by signal 9"):
        solve_for(60, diabetes)
    assert Regressor().fit(*diabetes).result_.converged


def test_ctrl_c_ends_the_solve_and_leaves_the_package_usable(diabetes):
    Regressor().fit(*diabetes)
    busy, began = host_pid(), time.monotonic()
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        solve_for(60, diabetes)
    assert time.monotonic() - began < 30
    assert has_ended(busy)
    assert Regressor().fit(*diabetes).result_.converged


def test_progress_is_shown_only_on_request(diabetes, capsys):
    solve_for(0.15, diabetes)
    assert capsys.readouterr().err == ""
    solve_for(0.15, diabetes, verbose=True)
    assert "objective" in capsys.readouterr().err


def test_a_crashing_script_is_reported(diabetes, tmp_path):
    (tmp_path / "crash.go").write_text("""package main
import "github.com/admmhost/admmhost/sdk"
func main() { sdk.Serve(sdk.Objective{Name: "crash", Define: func(sdk.Input) (sdk.Problem, error) { panic("oops") }}) }
""")
    with pytest.raises(HostError, match=r"panicked.*oops"):
        Regressor(tmp_path / "crash.go").fit(*diabetes)


KILLED = """
import os, signal, sys, threading, time
import admmhost
from admmhost import loss, prox
problem = [[1.0], [2.0], [4.0]], [1, 3, 2], loss.Squared(), prox.L1(0.1)
def hold(v, step):  # keeps one host waiting on a callback, while a second solves and a third is idle
    admmhost.solve(*problem)
    threading.Thread(target=lambda: admmhost.solve(*problem, solver="stoc-admm", tol=0, max_time=60)).start()
    time.sleep(0.2)
    admmhost.solve(*problem)
    hosts = [host.process.pid for host in admmhost._host._running]
    if (forked := os.fork()) == 0:  # which outlives its parent, and must not keep the hosts alive
        os.close(1)
        time.sleep(60)
        os._exit(0)
    print(forked, *hosts, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)
admmhost.solve(*problem, prox.Custom(hold, constraint=True))
"""


def test_no_host_outlives_a_killed_python():
    forked, *hosts = subprocess.run([sys.executable, "-c", KILLED], stdout=subprocess.PIPE, check=False).stdout.split()
    try:
        assert len(hosts) >= 2
        assert all(has_ended(int(pid)) for pid in hosts)
    finally:
        os.kill(int(forked), signal.SIGKILL)


WITHOUT_GO = """
import shutil, sys
import numpy as np
import admmhost
from admmhost import loss, prox
assert not shutil.which("go")
X, y = np.array([[1.0, 1], [2, -1], [3, -1], [4, 1]]), [12, 14, 16, 18]
l1 = prox.Custom(lambda v, t: np.sign(v) * np.maximum(abs(v) - t, 0), lambda x: abs(x).sum(), mu=0.25)
for weights in (
    admmhost.Regressor(mu=0.25).fit(X, y).coef_,
    admmhost.Regressor(sys.argv[1], mu=0.25, params={"knee": 99}).fit(X, y).coef_,
    admmhost.solve(X, y, loss.Squared(), l1).weights,
):
    np.testing.assert_allclose(weights, [1.8, 0], atol=1e-3)
"""


def test_nothing_needs_go(repository, tmp_path):
    kept = {name: os.environ[name] for name in ("PYTHONPATH", "ADMMHOST_BINARY") if name in os.environ}
    line = [
        sys.executable,
        "-W",
        "error::ResourceWarning",
        "-c",
        WITHOUT_GO,
        repository / "scripts/custom-prox/main.go",
    ]
    ran = subprocess.run(line, env={"PATH": str(tmp_path), **kept}, cwd=tmp_path, capture_output=True, check=False)
    assert (ran.returncode, ran.stderr.decode()) == (0, "")
