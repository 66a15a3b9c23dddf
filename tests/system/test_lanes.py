"""Queues, devices and memory, on test devices whose jobs can be held."""

import os
import re
import socket
import threading
import time

import pytest
from support.daemon import Daemon, FaultyDaemon, wait_until
from support.wire import ALICE, BOB, E, Wire, assert_solves, assert_values, inline, memfd

PROBLEM, VALUES = inline(5)


@pytest.fixture
def wire(faulty):
    with Wire(faulty.socket) as connection:
        yield connection


@pytest.fixture
def roomy():
    """Test devices that can each run three long jobs at once."""
    with FaultyDaemon(env={"FAULTY_LANES": "4"}) as daemon, Wire(daemon.socket) as connection:
        yield daemon, connection


def fill_lanes(faulty, wire):
    faulty.switch("hold")
    running = [wire.send("solve", **PROBLEM, device=0) for _ in range(2)]
    faulty.await_solves(2)
    return running


def test_jobs_spread_over_devices_unless_one_is_chosen(faulty, wire):
    assert [each["name"] for each in wire.call("devices")["devices"]] == ["Faulty 0", "Faulty 1"]
    requests = fill_lanes(faulty, wire) + [wire.send("solve", **PROBLEM) for _ in range(2)]
    faulty.await_solves(4)
    assert faulty.log().count("solve on device 1") == 2
    faulty.switch("hold", on=False)
    for request in requests:
        assert_values(wire.result(request)["w"], VALUES)


def test_devices_option_renumbers():
    with FaultyDaemon(arguments=["--devices", "1"]) as daemon, Wire(daemon.socket) as wire:
        assert [each["name"] for each in wire.call("devices")["devices"]] == ["Faulty 1"]
        wire.call("solve", **PROBLEM, device=0)
        assert "solve on device 1" in daemon.log()


def test_a_job_runs_where_its_buffers_are(faulty, wire):
    first, second = (wire.call("alloc", bytes=8, device=device) for device in (0, 1))
    wire.call("solve", n=1, a=second)
    assert "solve on device 1" in faulty.log()
    wire.assert_error(wire.send("add", n=1, a=first, b=second), E.INVAL, "another device")
    wire.assert_error(wire.send("solve", n=1, a=first, device=1), E.INVAL, "another device")


def test_queued_jobs_can_be_canceled_or_expire_and_running_ones_finish(faulty, wire):
    running = fill_lanes(faulty, wire)
    canceled = wire.send("solve", **PROBLEM, device=0)
    late = wire.send("solve", **PROBLEM, device=0, deadline=0.001)
    status = wire.call("status")
    assert (status["jobs_running"], status["jobs_queued"]) == (2, 2)
    assert wire.receive() == [2, "progress", [{"id": running[0], "stage": "held", "percent": 40}]]
    wire.notify("cancel", id=canceled)
    wire.notify("cancel", id=running[0])
    wire.assert_error(canceled, E.CANCELED, "canceled")
    time.sleep(0.002)
    faulty.switch("hold", on=False)
    wire.assert_error(late, E.DEADLINE, "deadline")
    assert_values(wire.result(running[0])["w"], VALUES)
    assert faulty.log().count("faulty: solve") == 2


def test_a_dead_client_s_memory_outlasts_its_running_job(faulty, wire):
    faulty.switch("hold")
    with Wire(faulty.socket) as doomed:
        region, _ = doomed.attach(20 << 20)
        for job in range(1, 6):
            w = {"region": region, "offset": job * 4096}
            doomed.send("solve", n=5, a={"region": region}, w=w, device=0)
        faulty.await_solves(2)
    wait_until(lambda: wire.call("status")["connections"] == 1)
    status = wire.call("status")
    assert (status["jobs_queued"], status["region_bytes"]) == (0, 20 << 20)
    faulty.switch("hold", on=False)
    wait_until(lambda: faulty.log().count("unpin") == 2)
    assert wire.call("status")["region_bytes"] == 0
    assert faulty.log().count("faulty: solve") == 2


def test_unpinning_waits_for_an_idle_device(faulty, wire):
    running = fill_lanes(faulty, wire)
    wire.call("detach", region=wire.attach(4096)[0])
    wire.call("devices")  # is done by the thread that unpins, and in order
    assert "unpin" not in faulty.log()
    faulty.switch("hold", on=False)
    wire.result(running[0])
    wait_until(lambda: "unpin" in faulty.log())


def test_a_long_job_waits_for_unpinning_and_a_short_one_does_not(faulty, wire):
    region, _ = wire.attach(8 * 300**2)
    faulty.switch("hold-unpin")
    wire.call("detach", region=wire.attach(4096)[0])
    wait_until(lambda: "unpin" in faulty.log())
    long = wire.send("solve", n=300, a={"region": region}, vectors=False)
    assert_solves(wire)
    assert wire.call("status")["jobs_queued"] == faulty.log().count("faulty: solve") == 1
    faulty.switch("hold-unpin", on=False)
    assert wire.result(long)["w"] == bytes(8 * 300)


def test_regions_do_not_pile_up_on_a_device_that_is_never_idle(faulty, wire):
    fill_lanes(faulty, wire)
    fd = memfd(wire.call("hello")["limits"]["region_bytes"] // 30)
    wire.call("detach", **wire.call("attach", fds=[fd]))
    os.close(fd)
    wait_until(lambda: "unpin" in faulty.log())


def test_free_is_answered_once_the_memory_is_back(faulty, wire):
    buffer = wire.call("alloc", bytes=60 << 20)
    faulty.switch("hold-free")
    request = wire.send("free", **buffer)
    wire.call("status")
    assert request not in wire.replies
    faulty.switch("hold-free", on=False)
    assert wire.result(request) == {}


def test_another_user_s_job_passes_a_long_queue():
    with (
        FaultyDaemon(env={"FAULTY_LANES": "1"}) as faulty,
        Wire(faulty.socket, ALICE) as busy,
        Wire(faulty.socket, BOB) as other,
    ):
        faulty.switch("hold")
        queue = [busy.send("solve", **PROBLEM, device=0) for _ in range(20)]
        busy.call("status")
        other.send("solve", **inline(6)[0], device=0)
        other.call("status")
        faulty.switch("hold", on=False)
        busy.result(queue[-1])
        assert re.findall(r"of order (\d+)", faulty.log()).index("6") == 1


def test_a_warm_job_neither_allocates_nor_pins(faulty, wire):
    def footprint():
        return wire.call("devices")["devices"][0]["free_bytes"], faulty.log().count("faulty: pin")

    wire.call("solve", **inline(100)[0])
    before = footprint()
    for n in (100, 5, 60):
        wire.call("solve", **inline(n)[0])
    assert footprint() == before


def test_memory_that_fits_later_is_awaited_and_too_much_is_refused(roomy):
    faulty, wire = roomy
    region, _ = wire.attach(8 * 3000**2)
    large = {"a": {"region": region}, "vectors": False, "device": 0}
    wire.assert_error(wire.send("solve", n=3000, **large), E.NOMEM, "of 64 MiB are free")

    faulty.switch("hold")
    requests = [wire.send("solve", n=1300, **large) for _ in range(2)]
    faulty.await_solves(1)
    wait_until(lambda: wire.call("status")["jobs_queued"] == 1)
    assert wire.call("add", n=1, a=bytes(8), b=bytes(8), device=0)["c"] == bytes(8)
    wire.assert_error(wire.send("alloc", bytes=40 << 20, device=0), E.NOMEM, "buffer is too big")
    assert faulty.log().count("faulty: solve") == 1
    faulty.switch("hold", on=False)
    assert [wire.result(request)["w"] for request in requests] == [bytes(8 * 1300)] * 2
    assert "buffer" in wire.call("alloc", bytes=60 << 20, device=0)


def test_memory_that_another_lane_is_freeing_is_awaited(roomy):
    faulty, wire = roomy
    region, _ = wire.attach(8 * 1310**2)
    large = {"a": {"region": region}, "vectors": False, "device": 0}
    wire.call("solve", n=1300, **large)
    frees = faulty.log().count("faulty: free")
    faulty.switch("hold-free")
    requests = [wire.send("solve", n=1310, **large) for _ in range(2)]
    wait_until(lambda: faulty.log().count("faulty: free") > frees)
    faulty.switch("hold-free", on=False)
    assert [wire.result(request)["w"] for request in requests] == [bytes(8 * 1310)] * 2


def test_a_full_device_says_what_a_small_request_needs(wire):
    wire.call("alloc", bytes=64 << 20, device=0)
    wire.assert_error(wire.send("solve", **PROBLEM, device=0), E.NOMEM, "it needs 4 MiB")
    wire.assert_error(wire.send("alloc", bytes=8, device=0), E.NOMEM, "it needs 1 MiB")


def test_the_cpu_has_the_host_s_budget_and_solves_tiny_problems_when_it_is_spent():
    with Daemon("cpu") as daemon, Wire(daemon.socket) as wire:

        def device():
            return wire.call("devices")["devices"][0]

        assert device()["total_bytes"] == wire.call("hello")["limits"]["region_bytes"]
        wire.reply(wire.send("alloc", bytes=device()["total_bytes"]))  # frees the lanes' workspaces
        while free := device()["free_bytes"]:
            wire.call("alloc", bytes=min(free, 1 << 30))
        assert_values(wire.call("solve", **PROBLEM)["w"], VALUES)


def test_a_client_that_hangs_up_sees_the_end_only_after_its_running_jobs(faulty, wire):
    region, memory = wire.attach(4096)
    faulty.switch("hold")
    wire.send("solve", **PROBLEM, w={"region": region})
    faulty.await_solves(1)
    wire.socket.shutdown(socket.SHUT_WR)
    threading.Timer(0.2, faulty.switch, ["hold", False]).start()
    while wire.receive():
        pass
    assert_values(memory[:5], VALUES)
