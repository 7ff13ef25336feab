"""An array whose pages are in the pipe must live until the host has read them."""

import io
import os
import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from admmhost._pipe import Pipes
from admmhost._wire import BLOCK, PREFIX, Cast, Outgoing


class Converted:
    """Rows of ones that are made on demand. Their memory is overwritten once they are freed, as malloc may do."""

    shape = (BLOCK // 8,)

    def __init__(self):
        self.memory = np.ones(self.shape)

    def __getitem__(self, rows):
        block = np.frombuffer(self.memory.data)
        weakref.finalize(block, self.memory.fill, 0)
        return block[rows]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lends pages to a pipe")
def test_a_pulse_that_overtakes_the_data_leaves_them_whole():
    (host_in, to_host), (from_host, host_out) = os.pipe(), os.pipe()
    pipes = Pipes(io.FileIO(to_host, "w"), io.FileIO(from_host))
    rows = Converted()
    with open(host_in, "rb") as requests, open(host_out, "wb", buffering=0) as replies:
        replies.write(b"".join(Outgoing({"print": ""}).pieces()))
        pipes.send(Outgoing([Cast(rows, "float64")]))
        assert pipes.receive() == {"print": ""}

        text_size, payload_size = PREFIX.unpack(requests.read(PREFIX.size))
        requests.read(text_size)
        assert_array_equal(np.frombuffer(requests.read(payload_size)), np.ones(rows.shape))

        replies.write(b"".join(Outgoing({}).pieces()))
        assert pipes.receive() == {}
        assert not rows.memory.any(), "the block was kept after the reply"
    pipes.close()
