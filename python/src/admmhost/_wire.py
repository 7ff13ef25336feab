"""The messages between Python and the host. host/internal/python/line.go has the other end.

A message is two lengths, that much JSON, and that much payload, in which lie the arrays that the JSON refers to.
"""

from __future__ import annotations

import json
import math
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Json = dict[str, Any]

PREFIX = struct.Struct("<QQ")
BLOCK = 1 << 19
"""The least bytes that are converted at a time: few enough to stay in the cache until the host reads them."""
_SLAB_ROWS = 512
"""The least rows that are taken from a source at a time, since pandas spends microseconds on each column."""
_ALIGNMENT = 64


class Rows(Protocol):
    """An array, or anything else that gives a range of its rows as one."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> NDArray[Any]: ...


@dataclass(frozen=True)
class Cast:
    """An array to be sent in row-major order and in a given type, without ever being copied whole."""

    source: Rows
    dtype: str

    @property
    def size(self) -> int:
        """The bytes that are sent."""
        return math.prod(self.source.shape) * np.dtype(self.dtype).itemsize

    def blocks(self) -> Iterator[NDArray[Any]]:
        source = self.source
        if isinstance(source, np.ndarray) and (
            self.size <= BLOCK or (source.flags.c_contiguous and source.dtype == self.dtype)
        ):
            yield np.ascontiguousarray(source, self.dtype)
        elif self.size > 0:
            rows = source.shape[0]
            step = max(math.ceil(BLOCK * rows / self.size), 8)  # eight entries of a column fill a cache line
            slab = step * math.ceil(_SLAB_ROWS / step)
            for first in range(0, rows, slab):
                part = source[first : first + slab]
                for start in range(0, len(part), step):
                    yield np.ascontiguousarray(part[start : start + step], self.dtype)
                del part  # before the next is made


@dataclass(frozen=True)
class Function:
    """A callable that the host may call."""

    call: Callable[..., Any]

    def __post_init__(self) -> None:
        if not callable(self.call):
            raise TypeError(f"expected a function, not {self.call!r}")

    def __repr__(self) -> str:
        return getattr(self.call, "__name__", type(self.call).__name__)


class Outgoing:
    """A message to be sent, with the arrays and the functions that were found in it."""

    def __init__(self, content: object) -> None:
        self.functions: list[Callable[..., Any]] = []
        self._arrays: list[Cast] = []
        self._size = 0
        self._text = json.dumps(content, default=self._refer, separators=(",", ":"), allow_nan=False).encode()

    def _refer(self, value: Any) -> Json:
        if isinstance(value, Function):
            self.functions.append(value.call)
            return {"function": len(self.functions) - 1, "name": repr(value)}
        if isinstance(value, np.ndarray):
            value = Cast(value, value.dtype.name)
        if isinstance(value, Cast):
            at = self._size
            self._arrays.append(value)
            self._size += value.size + -value.size % _ALIGNMENT
            return {"$array": value.dtype, "shape": value.source.shape, "at": at}
        described: Json = value._describe()
        return described

    def pieces(self) -> Iterator[bytes | NDArray[Any]]:
        """The message in order. Small parts are joined, so that a small message takes one write."""
        pending = [PREFIX.pack(len(self._text), self._size), self._text]
        for array in self._arrays:
            for block in array.blocks():
                if block.nbytes < BLOCK // 8:
                    pending.append(block.tobytes())
                    continue
                if pending:
                    yield b"".join(pending)
                pending = []
                yield block
            pending.append(bytes(-array.size % _ALIGNMENT))
        yield b"".join(pending)


def decode(text: bytes, payload: NDArray[np.uint8]) -> Json:
    """A message whose arrays are views of the payload."""

    def resolve(entry: Json) -> Any:
        if "$array" in entry:
            return np.ndarray(entry["shape"], entry["$array"], payload, entry["at"])
        return entry

    message: Json = json.loads(text, object_hook=resolve)
    return message
