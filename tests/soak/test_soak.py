"""Many clients at once, while they and the serving process are killed. See main.c.

EIGMUX_TEST_SEED chooses other jobs and kills. With -s, each stage prints its counts.
"""

import json
import os
from dataclasses import dataclass

import pytest
from support.daemon import SANITIZED, THREADED, Daemon, memory_of, wait_until
from support.wire import Wire

SEED = int(os.environ.get("EIGMUX_TEST_SEED", 1))
MIB = 1 << 20
SHORT_KEEP = ["--keep", "0.2"]


@dataclass
class Scale:
    order: int
    jobs: int
    restarts: int


SCALES = {"cpu": Scale(100, 20_000, 3), "cuda": Scale(400, 100_000, 4)}


def soak(daemon, mode, order, *counts):
    arguments = [str(number) for number in (SEED, order, *counts)]
    env = {**daemon.env, "OPENBLAS_NUM_THREADS": "1"}
    run = daemon.run("tests/soak", mode, *arguments, env=env, timeout=240)
    assert run.returncode == 0, run.stderr + daemon.log()[-4000:]
    print(mode, *counts, run.stdout.strip())
    return json.loads(run.stdout)


def is_at_rest(status):
    held = ["jobs_running", "jobs_queued", "region_bytes", "buffer_bytes", "workspace_bytes"]
    return status["connections"] == 1 and not any(status[key] for key in held)


class Footprint:
    """What the supervisor and the serving process hold once every client has gone."""

    def __init__(self, daemon):
        with Wire(daemon.socket) as wire:
            wait_until(lambda: is_at_rest(wire.call("status")))
            device, status = wire.call("devices")["devices"][0], wire.call("status")
            pids = daemon.process.pid, status["pid"]
            self.descriptors = [len(os.listdir(f"/proc/{pid}/fd")) for pid in pids]
        self.epoch = status["epoch"]
        self.host_bytes = sum(map(memory_of, pids))
        # A CPU's free memory is not the daemon's doing.
        in_use = device["total_bytes"] - device["free_bytes"]
        self.gpu_bytes = in_use if daemon.backend == "cuda" else 0
        print(vars(self))

    def assert_within(self, earlier, host_slack, gpu_slack):
        assert self.descriptors == earlier.descriptors
        assert self.host_bytes <= earlier.host_bytes + host_slack
        assert self.gpu_bytes <= earlier.gpu_bytes + gpu_slack


def test_every_call_ends_well_and_nothing_leaks(backend):
    if backend == "cuda" and "PYTEST_XDIST_WORKER" in os.environ:
        pytest.skip("watches the whole GPU's free memory, so run it without -n")
    scale = SCALES[backend]
    with Daemon(backend, arguments=["--devices", "0", *SHORT_KEEP]) as daemon:

        def stage(percent, restarts=0):
            counts = soak(daemon, "crowd", scale.order, scale.jobs * percent // 100, restarts)
            assert counts["kills"] and counts["signals"] and counts["forks"]
            return Footprint(daemon)

        # A restart would hide a leak, so the last stage has none, and follows one that has
        # brought the process's heaps and caches to their working size.
        first, stormy, warm, last = stage(20), stage(35, scale.restarts), stage(15), stage(30)
        assert first.epoch != stormy.epoch == last.epoch
        assert daemon.log().count("ready on") == 1 + scale.restarts
        # The driver loads a kernel at its first use, and a heap keeps its highest mark.
        slack = (16 * MIB, 16 * MIB) if backend == "cuda" else (4 * MIB, 0)
        last.assert_within(warm, *slack)
        last.assert_within(first, *slack)


@pytest.mark.parametrize("build", [SANITIZED, THREADED], ids=lambda build: build.name)
def test_sanitizers_find_nothing(build):
    """The last serving process ends cleanly, so LeakSanitizer accounts for its every byte."""
    if not build.exists():
        pytest.skip(f"there is no {build.name} build")
    # The sanitizers' own allocators deadlock in the child of a process that has threads.
    with Daemon("cpu", build, env={"SOAK_NO_FORKS": "1"}) as daemon:
        assert soak(daemon, "crowd", 60, 1500, 1)["kills"] > 0


def test_a_thousand_connections_at_once(backend):
    with Daemon(backend, arguments=SHORT_KEEP) as daemon:
        before = Footprint(daemon)
        assert soak(daemon, "connections", 100, 1000)["connections"] >= 1000
        assert Footprint(daemon).descriptors == before.descriptors
