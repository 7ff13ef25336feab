"""The admmhost processes that this one has started, and the requests made of them."""

from __future__ import annotations

import atexit
import contextlib
import io
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import cast

import numpy as np

from admmhost import _wording
from admmhost._pipe import Pipes
from admmhost._wire import Json, Outgoing


class HostError(RuntimeError):
    """A failure that bad input did not cause: an objective that crashed, or a host that was killed."""


def binary() -> str:
    """The path of the admmhost binary: the package's own, unless ADMMHOST_BINARY names another."""
    own = Path(__file__).parent / "bin" / ("admmhost.exe" if sys.platform == "win32" else "admmhost")
    return os.environ.get("ADMMHOST_BINARY") or str(own)


class _Host:
    """One process, which answers one request at a time. It ends when its standard input is closed."""

    def __init__(self) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the process
        try:
            self.process = subprocess.Popen(
                [binary(), "serve-python"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                bufsize=0,
                # Ctrl-C is for Python alone, which may be busy with other things.
                process_group=None if sys.platform == "win32" else 0,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            self._log.close()
            raise HostError(f"cannot start the admmhost binary: {error}") from error
        self._pipes = Pipes(cast(io.FileIO, self.process.stdin), cast(io.FileIO, self.process.stdout))
        _running.add(self)

    def ask(self, request: Outgoing) -> Json:
        """Sends a request, and calls its functions for the host until the reply comes."""
        message = self._exchange(request)
        while True:
            if "print" in message:
                if message["print"]:
                    print(message["print"], end="", file=sys.stderr, flush=True)
                message = self._exchange(None)
            elif "call" in message:
                returned = request.functions[message["call"]](*(a if a.ndim else float(a) for a in message["args"]))
                values = returned if isinstance(returned, tuple) else () if returned is None else (returned,)
                message = self._exchange(Outgoing([np.asarray(value, np.float64) for value in values]))
            else:
                return message

    def _exchange(self, message: Outgoing | None) -> Json:
        try:
            if message:
                self._pipes.send(message)
            return self._pipes.receive()
        except BrokenPipeError:
            status = self.process.wait()
            self._log.seek(0)
            printed = self._log.read(4000).decode(errors="replace").rstrip()
            ending = f"was killed by signal {-status}" if status < 0 else f"exited with {status}"
            raise HostError(
                f"the admmhost process {ending}; the next call starts another\n{printed}".rstrip()
            ) from None

    def stop(self) -> None:
        if self.process.poll() is None:
            if sys.platform == "win32":
                self.process.kill()
            else:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(self.process.pid, signal.SIGKILL)  # with any compiler that it runs
            self.process.wait()
        self.let_go()

    def let_go(self) -> None:
        _running.discard(self)
        self._pipes.close()
        self._log.close()


_running: set[_Host] = set()
_idle: list[_Host] = []


def _take() -> _Host:
    """An idle host. Threads, and a callback that solves something itself, get one each."""
    while True:
        try:
            host = _idle.pop()
        except IndexError:
            return _Host()
        if host.process.poll() is None:
            return host
        host.let_go()


def ask(do: str, wording: _wording.Wording = _wording.OF_FUNCTIONS, **fields: object) -> Json:
    """The host's reply to a request, whose fields are those of request in host/internal/python/server.go."""
    with contextlib.suppress(FileNotFoundError):  # the working folder may have been removed
        fields["dir"] = os.getcwd()
    request = Outgoing({"do": do, **fields})
    host = _take()
    try:
        reply = host.ask(request)
    except BaseException:  # Ctrl-C, or a callback's exception: a new host takes milliseconds
        host.stop()
        raise
    _idle.append(host)
    if "error" in reply:
        raise ValueError(wording.of(reply["error"])) if reply["is_input"] else HostError(reply["error"])
    return reply


@atexit.register
def _stop_all() -> None:
    for host in list(_running):
        host.stop()


def _forget_inherited() -> None:
    """A forked process starts hosts of its own, and must not hold its parent's open."""
    _idle.clear()
    for host in list(_running):
        host.process.poll()  # finds that it is no child of this process, and so does not warn of it later
        host.let_go()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_inherited)
