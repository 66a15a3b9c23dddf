"""docs/protocol.md, as a client in another language meets it."""

import os
import re
import sys

import msgpack
import numpy as np
import pytest
from support.daemon import ROOT, Daemon, memory_of, wait_until
from support.wire import E, Wire, assert_values, inline, memfd, pencil


@pytest.fixture
def wire(checked_daemon):
    with Wire(checked_daemon.socket) as connection:
        yield connection
    with Wire(checked_daemon.socket) as neighbour:
        problem, w = inline(4)
        assert_values(neighbour.call("solve", **problem)["w"], w)
    assert checked_daemon.log().count("ready on") == 1


def test_the_python_example(checked_daemon):
    done = checked_daemon.run(sys.executable, ROOT / "client/examples/client.py")
    assert done.returncode == 0, done.stderr
    values = [float(word) for word in done.stdout.splitlines()[0].split()[1:]]
    assert_values(values, [1 - 0.5**0.5, 1, 1 + 0.5**0.5])


def test_the_protocol_page_names_every_key_and_status():
    page = (ROOT / "docs/protocol.md").read_text()
    schema = (ROOT / "proto/schema.c").read_text()
    keys = re.findall(r'(?:FIELD|NESTED)\("(\w+)"', schema)
    keys += re.findall(r"NAMED\(\w+, [\w ]+, (\w+)\),", schema)
    assert len(keys) > 60
    assert [key for key in keys if f"`{key}`" not in page] == []
    manual = (ROOT / "docs/c.md").read_text()
    assert [
        name for name, code in vars(E).items() if f"EIGMUX_E{name}` | {code}" not in manual
    ] == []


def test_hello(wire, backend):
    hello = wire.call("hello", version=1)
    assert (hello["version"], hello["backend"]) == (1, backend)
    assert hello["epoch"] == wire.call("status")["epoch"]
    assert hello["features"]["batch"] and hello["features"]["subset"]
    wire.assert_error(wire.send("hello", version=2), E.PROTOCOL, "wire version 2")


def test_forms_that_other_libraries_send(wire):
    problem, w = inline(3)
    wire.socket.sendall(msgpack.packb([0, 7, b"solve", {**problem, "uplo": b"u", "count": None}]))
    assert_values(wire.result(7)["w"], w)
    for byte in msgpack.packb([0, 2**32 - 1, "status", []]):
        wire.socket.sendall(bytes([byte]))
    assert wire.result(2**32 - 1)["connections"] >= 1


def test_inline_outputs_hold_only_what_is_defined(wire):
    wire.call("solve", **inline(40, seed=1)[0], factor=True)
    a, b, w = pencil(30)
    result = wire.call("solve", **inline(30)[0], factor=True, jobz="N")
    assert set(result) == {"route", "w", "factor"}
    factor = np.frombuffer(result["factor"]).reshape(30, 30).T
    assert not np.triu(factor, 1).any()
    assert_values(factor, np.linalg.cholesky(b))

    batch = {"n": 30, "count": 2, "a": a.tobytes() * 2, "b": (-b).tobytes() + b.tobytes()}
    result = wire.call("solve", **batch)
    assert list(np.frombuffer(result["info"], np.int32)) == [31, 0]
    assert not np.frombuffer(result["vectors"])[:900].any()
    assert_values(result["w"], np.concatenate([np.zeros(30), w]))


def test_inline_arrays_up_to_the_limit(wire):
    a = np.arange(4 << 20, dtype=float)
    result = wire.call("add", n=a.size, a=a.tobytes(), b=a.tobytes())
    assert np.array_equal(np.frombuffer(result["c"]), 2 * a)
    buffer = wire.call("alloc", bytes=65 << 20)
    wire.assert_error(wire.send("copy", bytes=65 << 20, **{"from": buffer}), E.LIMIT, "64 MiB")


def test_the_arrays_of_a_large_message_may_be_unaligned(wire):
    x = np.arange(100_003, dtype=float)
    problem, w = inline(300)
    for tag in (1, 1 << 7, 1 << 8, 1 << 16):  # of 1, 2, 3 and 5 bytes
        total = wire.call("add", tag=tag, n=x.size, a=x.tobytes(), b=(2 * x).tobytes())["c"]
        assert np.array_equal(np.frombuffer(total), 3 * x)
        assert_values(wire.call("solve", tag=tag, **problem)["w"], w)


def test_a_waiting_job_keeps_its_large_inputs_while_more_arrive(faulty):
    problems = [inline(n, seed) for seed, n in enumerate((300, 310, 5, 320, 300, 290))]
    with Wire(faulty.socket) as wire:
        faulty.switch("hold")
        requests = []
        for index, (problem, _) in enumerate(problems):
            requests.append(wire.send("solve", **problem, device=0))
            if index < 4:  # the rest follow each other at once
                wire.call("status")
        faulty.switch("hold", on=False)
        for request, (_, w) in zip(requests, problems, strict=True):
            assert_values(wire.result(request)["w"], w)


def test_the_memory_of_a_large_message_goes_back():
    with Daemon("cpu") as daemon, Wire(daemon.socket) as wire:
        pid = wire.call("status")["pid"]

        def mebibytes(key):
            return memory_of(pid, key) >> 20

        before = mebibytes("VmRSS")
        wire.call("add", n=4 << 20, a=bytes(32 << 20), b=bytes(32 << 20))
        assert mebibytes("VmHWM") > before + 64
        wait_until(lambda: mebibytes("VmRSS") < before + 16)


def test_empty_jobs(wire):
    assert wire.call("solve", n=0) == {"w": b"", "vectors": b""}
    assert wire.call("solve", n=0, count=2**24) == {"w": b"", "vectors": b""}
    assert wire.call("add", n=0, a=b"", b=b"") == {"c": b""}


def test_regions_and_buffers(wire):
    a, b, w = pencil(50)
    region, memory = wire.attach(1 << 20)
    memory[:2500] = a.ravel()
    buffer = wire.call("alloc", bytes=b.nbytes)
    wire.call("copy", bytes=b.nbytes, to=buffer, **{"from": b.tobytes()})
    place = {"region": region, "offset": 80000}
    wire.call("solve", n=50, a={"region": region}, b=buffer, w=place, vectors=False)
    assert_values(memory[10000:10050], w)
    assert wire.call("copy", bytes=b.nbytes, **{"from": buffer})["to"] == b.tobytes()
    wire.call("detach", region=region)
    wire.call("free", **buffer)
    wire.assert_error(wire.send("solve", n=1, a={"region": region}), E.INVAL, "no region")
    wire.assert_error(wire.send("free", **buffer), E.INVAL, "no device buffer")


def test_outputs_may_interleave_but_not_overlap(wire):
    a, b, values = pencil(5)
    region, memory = wire.attach(4096)
    batch = {"n": 5, "count": 2, "a": a.tobytes() * 2, "b": b.tobytes() * 2}
    batch["vectors"] = {"region": region, "ld": 10}
    w = {"region": region, "offset": 40, "stride": 50}
    wire.call("solve", **batch, w=w)
    assert_values(memory[:100].reshape(2, 50)[:, 5:10], [values, values])
    request = wire.send("solve", **batch, w={**w, "stride": 51})
    wire.assert_error(request, E.INVAL, "w and vectors overlap")
    buffer = wire.call("alloc", bytes=400)
    request = wire.send("solve", **{**batch, "vectors": buffer}, factor=buffer)
    wire.assert_error(request, E.INVAL, "vectors and factor overlap")


def test_a_request_sent_as_a_notification(wire):
    wire.notify("status")
    assert '"status" is a request' in wire.receive()[2]["message"]


ONE = np.ones(1).tobytes()


@pytest.mark.parametrize(
    ("method", "parameters", "code", "words"),
    [
        ("solv\x1be", {}, E.PROTOCOL, 'unknown method "solv?e"'),
        ("cancel", {"id": 1}, E.PROTOCOL, '"cancel" is a notification'),
        ("solve", {"n": 1, "a": ONE, "lda": 1}, E.PROTOCOL, 'unknown key "lda"'),
        ("solve", {"n\0": 1}, E.PROTOCOL, 'unknown key "n?"'),
        ("solve", {"types": 1}, E.PROTOCOL, 'unknown key "types"'),
        ("solve", {"": 1}, E.PROTOCOL, 'unknown key ""'),
        ("solve", {"n": 1, "a": {"regio": 1}}, E.PROTOCOL, 'in "a", unknown key "regio"'),
        ("solve", {"n": 1, "a": {}}, E.PROTOCOL, '"a" must be a bin'),
        ("solve", {"n": 1.0, "a": ONE}, E.PROTOCOL, '"n" must be an integer'),
        ("solve", {"n": 2**63, "a": ONE}, E.PROTOCOL, '"n" must be an integer'),
        ("solve", {"n": 1, "a": ONE, "type": "float16"}, E.PROTOCOL, '"type" must be float64'),
        ("solve", {"n": 1, "a": ONE, "type": "int32"}, E.INVAL, "floating point"),
        ("solve", {"a": ONE}, -4, "n is missing"),
        ("solve", {"n": 1}, -5, "a is missing"),
        ("solve", {"n": 1, "a": ONE, "factor": True}, -7, "b is missing"),
        ("solve", {"n": 2, "a": ONE}, E.INVAL, "a has 8 bytes, but its type and size call for 32"),
        ("solve", {"n": 2**40, "a": ONE}, E.LIMIT, "too large for any memory"),
        ("solve", {"n": 70000, "a": ONE}, E.LIMIT, "too big: n is 70000"),
        ("solve", {"n": 1, "a": ONE, "count": 2**40}, E.LIMIT, "a batch holds at most"),
        ("solve", {"n": 1, "a": ONE, "range": "I", "il": 1, "iu": 2}, E.INVAL, "iu <= n"),
        ("solve", {"n": 1, "a": ONE, "range": "I", "il": 0, "iu": 1}, E.INVAL, "1 <= il"),
        ("solve", {"n": 1, "a": ONE, "range": "V", "vl": 1, "vu": 1}, E.INVAL, "vl < vu"),
        ("solve", {"n": 1, "a": ONE, "range": "V", "vl": np.nan, "vu": 1}, E.INVAL, "vl < vu"),
        ("solve", {"n": 1, "a": ONE, "device": 99}, E.INVAL, "no device 99"),
        ("solve", {"n": 1, "a": ONE, "deadline": float("nan")}, E.INVAL, "deadline"),
        ("solve", {"n": 1, "a": ONE, "b": bytes(8)}, 2, "B is not positive definite"),
        ("solve", {"n": 1, "a": {"buffer": 1}}, E.LOST, "a restart has lost it"),
        ("add", {"n": 1, "a": ONE}, E.INVAL, "b is missing"),
        ("alloc", {}, E.INVAL, '"bytes" must be given'),
        ("alloc", {"bytes": 2**62}, E.NOMEM, "too big"),
        ("attach", {}, E.INVAL, "exactly one descriptor"),
    ],
)
def test_a_bad_request_is_refused_by_name(wire, method, parameters, code, words):
    wire.assert_error(wire.send(method, **parameters), code, words)
    assert wire.call("status")["pid"] > 0


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"GET / HTTP/1.1\r\n", E.PROTOCOL),
        (b"\xdd\xff\xff\xff\xff", E.LIMIT),
        (b"\x94\x00\x01\xa1x\xc6\xff\xff\xff\xff", E.LIMIT),
        (b"\x91" * 40, E.LIMIT),
        (msgpack.packb([1, 1, None, {}]), E.PROTOCOL),
    ],
)
def test_an_unreadable_message_ends_the_connection(wire, data, code):
    wire.socket.sendall(data)
    _, request, error, _ = wire.receive()
    assert request is None and error["code"] == code
    assert wire.receive() is None


@pytest.mark.parametrize(
    ("place", "words"),
    [
        ({"offset": 4096 - 64}, "needs 72 bytes from offset 4032"),
        ({"offset": 2**63 - 1}, "needs 72 bytes"),
        ({"offset": -8}, "out of range"),
        ({"offset": 4}, "not aligned"),
        ({"ld": 1000}, "needs 16024 bytes"),
    ],
)
def test_an_array_must_lie_in_its_region(wire, place, words):
    region, _ = wire.attach(4096)
    wire.assert_error(wire.send("solve", n=3, a={"region": region, **place}), E.INVAL, words)


def test_only_a_sealed_memfd_of_a_sane_size_is_attached(wire, checked_daemon, tmp_path):
    def open_descriptors():
        return len(os.listdir(f"/proc/{wire.call('status')['pid']}/fd"))

    before = open_descriptors()
    fds = [memfd(4096, seals=0), os.open(tmp_path / "file", os.O_RDWR | os.O_CREAT)]
    fds += [memfd(0), memfd(1 << 42), memfd(4096)]
    unsealed, file, empty, sparse, good = fds
    wire.assert_error(wire.send("attach", fds=[unsealed]), E.INVAL, "F_SEAL_SHRINK")
    wire.assert_error(wire.send("attach", fds=[file]), E.INVAL, "F_SEAL_SHRINK")
    wire.assert_error(wire.send("attach", fds=[empty]), E.INVAL, "empty")
    wire.assert_error(wire.send("attach", fds=[sparse]), E.LIMIT, "the daemon's limit")
    for count in (2, 100):
        wire.assert_error(wire.send("attach", fds=[good] * count), E.INVAL, "exactly one")
    wire.call("status", fds=[good])
    wire.assert_error(wire.send("attach"), E.INVAL, "exactly one")
    wait_until(lambda: open_descriptors() <= before)
    for fd in fds:
        os.close(fd)


def test_a_session_is_shared_by_token_and_ends_with_its_last_connection(wire, checked_daemon):
    token = os.urandom(16)
    with Wire(checked_daemon.socket) as second:
        with Wire(checked_daemon.socket) as first:
            first.call("hello", session=token)
            second.call("hello", session=token)
            buffer = first.call("alloc", bytes=12345)
            first.attach(4096)
        assert second.call("copy", bytes=8, **{"from": buffer})["to"] == bytes(8)
        wire.assert_error(wire.send("copy", bytes=8, **{"from": buffer}), E.INVAL, "no device")
        assert wire.call("status")["buffer_bytes"] == 12345
    wait_until(lambda: wire.call("status")["buffer_bytes"] == 0)
    wait_until(lambda: wire.call("status")["region_bytes"] == 0)


def test_a_client_that_does_not_read_is_held_back_and_loses_nothing(wire, checked_daemon):
    buffer = wire.call("alloc", bytes=8 << 20)
    requests = [wire.send("copy", bytes=8 << 20, **{"from": buffer}) for _ in range(30)]
    last = wire.send("alloc", bytes=1)
    with Wire(checked_daemon.socket) as neighbour:
        wait_until(lambda: neighbour.call("status")["jobs_running"] == 0)
        assert neighbour.call("status")["buffer_bytes"] == 8 << 20
    assert all(len(wire.result(request)["to"]) == 8 << 20 for request in requests)
    assert "buffer" in wire.result(last)
