"""Each limit on a user: a refusal that names it, room again afterwards, and others unaffected."""

import contextlib
import os

import msgpack
import pytest
from support.daemon import BUILD, CHECKED, Daemon, FaultyDaemon, wait_until
from support.library import last_error, lib
from support.wire import ALICE, E, Wire, assert_solves, inline, memfd

MIB = 1 << 20


@contextlib.contextmanager
def limited(setting, backend=None):
    """With no back end, on the one that a test can steer."""
    options = {"arguments": ["--limit", setting]}
    build = CHECKED if backend == "cpu" else BUILD
    daemon = Daemon(backend, build, **options) if backend else FaultyDaemon(**options)
    with daemon, Wire(daemon.socket) as wire:
        wire.call("hello")
        yield daemon, wire
        assert daemon.log().count("ready on") == 1


def try_attach(wire, size):
    with open(memfd(size)) as region:
        return wire.send("attach", fds=[region.fileno()])


def test_connections(backend):
    with limited("connections=2", backend) as (daemon, first):
        with Wire(daemon.socket) as second, Wire(daemon.socket) as third:
            third.assert_turned_away(E.LIMIT, "2 connections (eigmuxd --limit connections)")
            assert not lib.eigmux_connect(bytes(daemon.socket))
            assert lib.eigmux_last_status() == E.LIMIT and "--limit connections" in last_error()
            assert_solves(second)
        wait_until(lambda: first.call("status")["connections"] == 1)
        first.call("status")  # a turn of the loop later, the closed one has been freed
        with Wire(daemon.socket) as again:
            assert_solves(again)


def test_jobs_count_over_a_user_s_connections():
    problem, _ = inline(5)
    with limited("jobs=6") as (daemon, first), Wire(daemon.socket) as second:
        daemon.switch("hold")
        requests = [first.send("solve", **problem) for _ in range(6)]
        first.call("status")
        second.assert_error(second.send("solve", **problem), E.LIMIT, "--limit jobs")
        daemon.switch("hold", on=False)
        first.result(requests[-1])
        assert_solves(second)


def test_descriptors(backend):
    with limited("descriptors=2", backend) as (daemon, wire), contextlib.ExitStack() as stack:
        region = stack.enter_context(open(memfd(4096))).fileno()
        for _ in range(3):
            stalled = stack.enter_context(Wire(daemon.socket))
            stalled.call("hello")
            stalled.send_bytes(b"\x94", [region])
        wait_until(lambda: len(descriptors_of(daemon, "memfd:test")) == 3)
        wire.send("status")
        wire.assert_turned_away(E.LIMIT, "--limit descriptors")
        stack.close()
        wait_until(lambda: not descriptors_of(daemon, "memfd:test"))


def descriptors_of(daemon, kind):
    folder = f"/proc/{daemon.log().split('(serving process ')[1].split(')')[0]}/fd"
    found = []
    for name in os.listdir(folder):
        with contextlib.suppress(FileNotFoundError):
            found += [name] * (kind in os.readlink(f"{folder}/{name}"))
    return found


def test_handles(backend):
    with limited("handles=2", backend) as (_, wire):
        buffer = wire.call("alloc", bytes=8)
        wire.attach(4096)
        wire.assert_error(wire.send("alloc", bytes=8), E.LIMIT, "--limit handles")
        wire.assert_error(try_attach(wire, 4096), E.LIMIT, "--limit handles")
        wire.call("free", **buffer)
        wire.attach(4096)


def test_memory_that_was_let_go_makes_room(backend):
    with limited("mapped=3M", backend) as (_, wire):
        region, _ = wire.attach(2 * MIB)
        wire.assert_error(try_attach(wire, 2 * MIB), E.LIMIT, "--limit mapped")
        wire.call("detach", region=region)
        wire.attach(3 * MIB)
    with limited("device=3M", backend) as (_, wire):
        buffer = wire.call("alloc", bytes=2 * MIB, device=0)
        wire.assert_error(wire.send("alloc", bytes=2 * MIB, device=0), E.LIMIT, "--limit device")
        wire.call("free", **buffer)
        assert "buffer" in wire.call("alloc", bytes=3 * MIB, device=0)


@pytest.mark.parametrize("name", ["mapped", "pinned"])
def test_shared_memory_that_awaits_unpinning_makes_way(name):
    with limited(f"{name}=3M") as (daemon, wire):
        assert wire.call("hello")["limits"]["region_bytes"] == 3 * MIB
        daemon.switch("hold")
        wire.send("solve", **inline(5)[0])
        region, _ = wire.attach(2 * MIB)
        wire.assert_error(try_attach(wire, 2 * MIB), E.LIMIT, f"--limit {name}")
        wire.call("detach", region=region)
        wire.attach(3 * MIB)


def test_device_memory_is_counted_for_each_device_and_user():
    with limited("device=3M") as (daemon, wire):
        for device in (0, 1):
            wire.call("alloc", bytes=2 * MIB, device=device)
        wire.assert_error(wire.send("alloc", bytes=2 * MIB, device=1), E.LIMIT, "--limit device")
        with Wire(daemon.socket, ALICE) as other:
            assert "buffer" in other.call("alloc", bytes=3 * MIB, device=1)


def test_by_default_one_user_leaves_device_memory_for_the_jobs_of_others(faulty):
    with Wire(faulty.socket, ALICE) as greedy, Wire(faulty.socket) as other:
        greedy.call("alloc", bytes=60 * MIB, device=0)
        greedy.assert_error(greedy.send("alloc", bytes=1, device=0), E.LIMIT, "--limit device")
        assert "w" in other.call("solve", **inline(5)[0], device=0)


def test_messages(backend):
    with limited("messages=1M", backend) as (daemon, wire):
        buffer = wire.call("alloc", bytes=2 * MIB)
        download = wire.send("copy", bytes=2 * MIB, **{"from": buffer})
        wire.assert_error(download, E.LIMIT, "--limit messages")
        with Wire(daemon.socket) as flood:
            with contextlib.suppress(ConnectionError):
                flood.send_bytes(msgpack.packb([0, 1, "add", [{"a": bytes(8 * MIB)}]]))
            flood.assert_turned_away(E.LIMIT, "--limit messages")
        wait_until(lambda: wire.call("status")["connections"] == 1)
        assert_solves(wire)
