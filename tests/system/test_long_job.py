"""A real long job on the GPU, of an order that cuSOLVER refuses."""

import numpy as np
import pytest
from support.daemon import Daemon, skip_unless_usable
from support.wire import Wire, assert_solves

N = 24_000
STAGES = [
    "reducing to standard form",
    "reducing to a band",
    "chasing bulges",
    "dividing and conquering",
    "transforming back",
]


def test_cuda_reports_its_stages_and_serves_others_meanwhile():
    """It outlasts the watchdog's patience. A matrix of zeros takes about as long as any other."""
    skip_unless_usable("cuda")
    with (
        Daemon("cuda", arguments=["--watchdog", "2"]) as daemon,
        Wire(daemon.socket) as wire,
        Wire(daemon.socket) as other,
    ):
        gpu = wire.call("devices")["devices"][0]
        if gpu["compute_major"] != 9 or gpu["total_bytes"] < 64 << 30:
            pytest.skip("needs a whole H100 or H200")
        a = {"buffer": wire.call("alloc", bytes=8 * N * N, device=0)["buffer"]}
        request = wire.send("solve", n=N, jobz="V", a=a, vectors=a)
        notes = []
        while (message := wire.receive())[0] == 2:
            notes += message[2]
            assert_solves(other)
        _, answered, error, result = message
        assert (answered, error, result["route"]) == (request, None, "twostage")
        assert np.abs(np.frombuffer(result["w"], count=N)).max() < 1e-300
        told = [(STAGES.index(n["stage"]), n["percent"]) for n in notes if n["stage"] != "running"]
        assert told == sorted(told) and len({stage for stage, _ in told}) >= 3, notes
        assert daemon.log().count("ready on") == 1
