"""What one client does must neither disturb another nor show it anything. On each back end."""

import contextlib
import os
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import msgpack
import numpy as np
import pytest
from support.daemon import wait_until
from support.wire import ALICE, BOB, E, Wire, assert_solves, assert_values, inline, memfd, pencil


@pytest.fixture
def wire(checked_daemon):
    """A connection beside a neighbour that solves all along, and must always get the same bits."""
    problem, values = inline(30)
    done = threading.Event()

    def keep_solving(neighbour):
        while not done.wait(0.002):
            assert neighbour.call("solve", **problem) == first

    with Wire(checked_daemon.socket) as neighbour, ThreadPoolExecutor(1) as threads:
        first = neighbour.call("solve", **problem)
        assert_values(first["w"], values)
        solving = threads.submit(keep_solving, neighbour)
        with Wire(checked_daemon.socket) as connection:
            yield connection
        done.set()
        solving.result()
        assert neighbour.call("solve", **problem) == first


def test_garbage_and_damaged_requests(wire, checked_daemon):
    random = np.random.default_rng(1)
    good = msgpack.packb([0, 1, "solve", [{**inline(2)[0], "count": 1, "device": 0}]])
    for _ in range(100):
        damaged = bytearray(good)
        damaged[random.integers(len(good))] = random.integers(256)
        with Wire(checked_daemon.socket) as rogue:
            rogue.send_bytes(damaged + random.bytes(20))
    for _ in range(20):
        with Wire(checked_daemon.socket) as rogue:
            rogue.send_bytes(b"\xc1" + random.bytes(200))
            rogue.assert_turned_away(E.PROTOCOL, "not MessagePack")


def test_huge_counts(wire):
    region, _ = wire.attach(4096)
    for sizes in (
        {"n": 2**62},
        {"n": 2**31},
        {"n": 2, "count": 2**62},
        {"n": 2**20, "count": 2**24},
    ):
        wire.assert_error(wire.send("solve", a={"region": region}, **sizes), E.LIMIT, "")
    wire.assert_error(wire.send("alloc", bytes=2**62), E.NOMEM, "too big")


def test_half_a_message_holds_up_only_its_sender(wire, checked_daemon):
    problem, values = inline(20)
    whole = msgpack.packb([0, 1, "solve", [problem]])
    wire.send_bytes(whole[:3000])
    with Wire(checked_daemon.socket) as other:
        assert_solves(other)
    wire.send_bytes(whole[3000:])
    assert_values(wire.result(1)["w"], values)


def test_a_stray_descriptor_that_is_slow_to_close(wire):
    """The last close of a socket that lingers blocks while its peer does not read."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()) as slow:
            slow.setblocking(False)
            with contextlib.suppress(BlockingIOError):
                while True:
                    slow.send(bytes(1 << 16))
            slow.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 3600))
            attach = msgpack.packb([0, -1, "attach", []])
            wire.send_bytes(attach[:1], [slow.fileno()])
        wire.send_bytes(attach[1:])
        wire.assert_error(-1, E.INVAL, "memfd")
        assert_solves(wire)


def test_a_region_that_changes_in_mid_job(wire):
    n = 60
    a, b, _ = pencil(n)
    with open(memfd(2 * a.nbytes), "r+b") as file:
        fd = file.fileno()
        place = wire.call("attach", fds=[fd])
        arrays = {"a": place, "b": {**place, "offset": a.nbytes}, "vectors": place}
        random = np.random.default_rng(2)
        for turn in range(20):
            os.pwrite(fd, a.tobytes() + b.tobytes(), 0)
            request = wire.send("solve", n=n, **arrays)
            with pytest.raises(PermissionError):
                os.ftruncate(fd, 0)
            if turn % 2:
                os.pwrite(fd, random.bytes(2 * a.nbytes), 0)
            else:
                os.ftruncate(fd, (3 + turn) * a.nbytes)
            error, result = wire.reply(request)
            if error:
                assert error["code"] == E.NONFINITE or error["code"] > 0, error
            else:
                assert np.isfinite(np.frombuffer(result["w"])).all()
    past = {**place, "offset": a.nbytes + 8}
    wire.assert_error(wire.send("solve", n=n, a=place, vectors=past), E.INVAL, "needs")


def test_a_batch_s_output_may_lie_only_over_its_own_member_s_input(wire):
    region, memory = wire.attach(4096)
    memory[:12] = np.tile([2, 0, 0, 3], 3)
    batch = {"n": 2, "count": 3, "a": {"region": region}}
    for vectors in ({"offset": 32}, {"offset": 8}, {"stride": 5}):
        request = wire.send("solve", **batch, vectors={"region": region, **vectors})
        wire.assert_error(request, E.INVAL, "another member")
    assert_values(wire.call("solve", **batch, vectors={"region": region})["w"], [2, 3] * 3)


def test_another_user_s_handles_name_nothing_even_with_its_token(checked_daemon):
    token = os.urandom(16)
    with Wire(checked_daemon.socket, ALICE) as owner, Wire(checked_daemon.socket, BOB) as thief:
        for each in (owner, thief):
            each.call("hello", session=token)
        buffer, region = owner.call("alloc", bytes=8), {"region": owner.attach(4096)[0]}
        owner.call("copy", bytes=8, to=buffer, **{"from": b"a secret"})
        for place in (buffer, region):
            for request in (
                thief.send("copy", bytes=8, **{"from": place}),
                thief.send("copy", bytes=8, to=place, **{"from": bytes(8)}),
                thief.send("free" if place is buffer else "detach", **place),
            ):
                thief.assert_error(request, E.INVAL, "this client has no")
        assert owner.call("copy", bytes=8, **{"from": buffer})["to"] == b"a secret"


@pytest.mark.parametrize("n", [3, 40, 130])
def test_nothing_of_one_user_s_matrices_reaches_another(checked_daemon, n):
    """Whatever a reply does not define is zero, after a job that filled every output."""
    eye, nan = np.eye(n), np.full((n, n), np.nan)
    secret = {**inline(n, seed=7)[0], "factor": True}
    secret |= {"count": 3, "a": 3 * secret["a"], "b": 3 * secret["b"]}
    probe = {**secret, "a": np.array([nan, eye, 2 * eye]).tobytes()}
    probe["b"] = np.array([eye, -eye, eye]).tobytes()
    with Wire(checked_daemon.socket, ALICE) as owner, Wire(checked_daemon.socket, BOB) as other:
        for subset, found in (({}, n), ({"range": "V", "vl": 5, "vu": 6}, 0)):
            owner.call("solve", **secret)
            result = other.call("solve", **probe, **subset)
            assert list(np.frombuffer(result["info"], np.int32)) == [E.NONFINITE, n + 1, 0]
            w, vectors, factor = (
                np.frombuffer(result[key]).reshape(3, -1) for key in ("w", "vectors", "factor")
            )
            assert not w[:2].any() and not vectors[:2].any() and not factor[:2].any()
            assert np.array_equal(factor[2], eye.ravel())
            assert_values(w[2], [2] * found + [0] * (n - found))
            assert not vectors[2, found * n :].any()

        buffer = owner.call("alloc", bytes=len(secret["a"]))
        owner.call("copy", bytes=len(secret["a"]), to=buffer, **{"from": secret["a"]})
        owner.call("free", **buffer)
        fresh = other.call("alloc", bytes=len(secret["a"]))
        assert not any(other.call("copy", bytes=len(secret["a"]), **{"from": fresh})["to"])
        other.call("free", **fresh)


def test_a_user_sees_only_its_own_clients(checked_daemon):
    with (
        Wire(checked_daemon.socket, ALICE) as alice,
        Wire(checked_daemon.socket, BOB) as bob,
        Wire(checked_daemon.socket) as root,
    ):

        def users(wire):
            return {client["uid"] for client in wire.call("clients")["clients"]}

        assert (users(alice), users(bob)) == ({ALICE}, {BOB})
        assert users(root) == {0, ALICE, BOB}
        alice.socket.close()
        wait_until(lambda: users(root) == {0, BOB})
