"""Reading and writing the host's pipes, with one copy of a large array."""

from __future__ import annotations

import contextlib
import ctypes
import io
import sys
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from admmhost._wire import BLOCK, PREFIX, Json, Outgoing, decode

_PIPE_BLOCKS = 2
"""The pipe's size. With room for two blocks, the host reads one while the next is converted."""

_vmsplice: Callable[..., int] | None = None
if sys.platform == "linux":
    import fcntl

    _vmsplice = ctypes.CDLL(None).vmsplice
    _vmsplice.restype = ctypes.c_ssize_t


class Pipes:
    """The host's standard input and output. They have no buffers, so a fork copies no half-sent message."""

    def __init__(self, to_host: io.FileIO, from_host: io.FileIO) -> None:
        self._to_host, self._from_host = to_host, from_host
        # The pipe may still refer to these. Each is a block or more, so none before them can be in it.
        self._lent: deque[NDArray[Any]] = deque(maxlen=_PIPE_BLOCKS + 1)
        if sys.platform == "linux":
            with contextlib.suppress(OSError):  # a smaller pipe is only slower
                fcntl.fcntl(to_host, fcntl.F_SETPIPE_SZ, _PIPE_BLOCKS * BLOCK)
                fcntl.fcntl(from_host, fcntl.F_SETPIPE_SZ, BLOCK)  # holds a callback's arguments

    def send(self, message: Outgoing) -> None:
        for piece in message.pieces():
            rest = (memoryview(piece) if isinstance(piece, bytes) else piece.data).cast("B")
            if isinstance(piece, np.ndarray) and piece.nbytes >= BLOCK:
                rest = rest[self._lend(piece) :]
            while rest:
                rest = rest[self._to_host.write(rest) :]

    def _lend(self, array: NDArray[Any]) -> int:
        """Puts the array's own pages in the pipe, for the host to copy from, and gives the bytes that went so."""
        self._lent.append(array)
        sent, address = 0, array.ctypes.data
        while _vmsplice and sent < array.nbytes:
            span = (ctypes.c_size_t * 2)(address + sent, array.nbytes - sent)
            count = _vmsplice(self._to_host.fileno(), span, ctypes.c_size_t(1), 0)
            if count < 0:  # a plain write takes over, and reports any lasting error
                break
            sent += count
        return sent

    def receive(self) -> Json:
        text_size, payload_size = PREFIX.unpack(self._read(PREFIX.size).data)
        text = self._read(text_size).tobytes()
        message = decode(text, self._read(payload_size))
        if "print" not in message:  # a reply or a call shows that the host has read all, but it may print at any time
            self._lent.clear()
        return message

    def _read(self, size: int) -> NDArray[np.uint8]:
        buffer = np.empty(size, np.uint8)
        rest = buffer.data
        while rest:
            count = self._from_host.readinto(rest)
            if not count:
                raise BrokenPipeError
            rest = rest[count:]
        return buffer

    def close(self) -> None:
        self._to_host.close()
        self._from_host.close()
