"""What libeigmux's callers see of restarts, deadlines and closing."""

import contextlib
import ctypes
import os
import select
import signal
import socket
import threading

import numpy as np
import pytest
from support.daemon import Daemon, wait_until
from support.library import Array, Connection, Problem, last_error, lib, shared_copy
from support.wire import E, Wire, assert_values, inline, memfd, pencil, status_of

CLOSING = [2, "closing", [{}]]


def kill_serving_process(daemon):
    starts = daemon.log().count("ready on")
    os.kill(status_of(daemon)["pid"], signal.SIGKILL)
    wait_until(lambda: daemon.log().count("ready on") > starts, 120)


@contextlib.contextmanager
def frozen(daemon):
    pid = status_of(daemon)["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


def release_soon(faulty):
    threading.Timer(0.2, faulty.switch, ["hold", False]).start()


class Relay:
    """Passes bytes between clients and a daemon, so that a test can break a link."""

    def __init__(self, path, daemon):
        self.listener = socket.create_server(str(path), family=socket.AF_UNIX)
        self.links = []
        threading.Thread(target=self.accept, args=[daemon], daemon=True).start()

    def accept(self, daemon):
        with contextlib.suppress(OSError):
            while True:
                link = self.listener.accept()[0], socket.socket(socket.AF_UNIX)
                link[1].connect(str(daemon.socket))
                self.links.append(link)
                threading.Thread(target=self.carry, args=link, daemon=True).start()

    @staticmethod
    def carry(client, daemon):
        peers = {client: daemon, daemon: client}
        with client, daemon, contextlib.suppress(OSError):
            while daemon in peers:
                source = select.select(list(peers), [], [])[0][0]
                data, fds, _, _ = socket.recv_fds(source, 1 << 14, 1)
                if data:
                    socket.send_fds(peers[source], [data], fds)
                else:
                    peers.pop(source).shutdown(socket.SHUT_WR)
                for fd in fds:
                    os.close(fd)

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


@pytest.fixture
def mux(faulty):
    with Connection(faulty.socket) as connection:
        yield connection


@pytest.mark.parametrize("n", [5, 100])
def test_a_job_is_sent_again_after_a_sticky_error(faulty, mux, n):
    a, b, values = pencil(n)
    w = np.zeros(n)
    faulty.switch("break-once")
    assert mux.solve(n, a=a, b=b, w=w, jobz=b"V") == 0
    assert_values(w, values)
    assert "an injected sticky error" in faulty.log()


def test_a_job_that_always_faults_gets_an_error_and_keeps_its_arrays(faulty, mux):
    a, b, values = pencil(100)
    kept, w = a.copy(), np.zeros(100)
    faulty.switch("break")
    assert mux.solve(100, a=a, b=b, w=w, jobz=b"V") == E.DEVICE
    assert "when it ran alone" in last_error()
    assert faulty.log().count("faulty: solve") == 2
    assert np.array_equal(a, kept) and not w.any()
    faulty.switch("break", on=False)
    assert mux.solve(100, a=a, b=b, w=w) == 0
    assert_values(w, values)


def test_shared_arrays_are_lost_only_in_place(faulty, mux):
    a, b, values = (shared_copy(each) for each in pencil(20))
    w = shared_copy(np.zeros(20))
    faulty.switch("break-once")
    assert mux.solve(20, a=a, b=b, w=w, vectors=shared_copy(a)) == 0
    assert_values(w, values)
    faulty.switch("break-once")
    assert mux.solve(20, a=a, b=b, w=w, jobz=b"V") == E.LOST
    assert "overwritten" in last_error()


def test_an_idle_client_loses_only_its_device_buffers(backend):
    a, b, values = (shared_copy(each) for each in pencil(100))
    w = np.zeros(100)
    with Daemon(backend) as daemon, Connection(daemon.socket) as mux:
        old = mux.buffer(a.nbytes)
        assert mux.solve(100, a=a, b=b, w=np.zeros(100)) == 0
        kill_serving_process(daemon)
        assert mux.solve(100, a=a, b=b, w=w, jobz=b"V") == 0
        assert_values(w, values)
        new = mux.buffer(a.nbytes)
        assert mux.solve(100, a=old, w=w) == E.LOST
        lib.eigmux_buffer_free(old)
        assert mux.solve(100, a=new, w=w) == 0 and not w.any()
        lib.eigmux_buffer_free(new)


def test_a_late_job_writes_into_no_later_call(faulty, mux):
    (a, b, _), (later_a, later_b, values) = pencil(100, seed=1), pencil(100, seed=2)
    w, later_w = np.zeros((2, 100))
    faulty.switch("hold")
    assert mux.solve(100, a=a, b=b, w=w, jobz=b"V", deadline=0.2) == E.DEADLINE
    wait = mux.submit(100, a=later_a, b=later_b, w=later_w, jobz=b"V")
    faulty.switch("hold", on=False)
    assert wait() == 0
    assert_values(later_w, values)
    assert not w.any()


def test_a_late_job_on_a_real_device_writes_into_no_later_memory(backend):
    n = 100
    a, b, _ = pencil(n)
    w = np.zeros(n)
    with Daemon(backend) as daemon, Connection(daemon.socket) as mux:
        assert mux.solve(n, a=a.copy(), b=b, w=w.copy(), jobz=b"V") == 0  # attaches a region
        with frozen(daemon):
            assert mux.solve(n, a=a, b=b, w=w, jobz=b"V", deadline=1) == E.DEADLINE
            later = [shared_copy(np.zeros((n, n))) for _ in range(3)]
        wait_until(lambda: status_of(daemon)["jobs_done"] == 2)
        assert not any(each.any() for each in [w, *later])
        assert np.array_equal(a, pencil(n)[0])
        for each in later:
            lib.eigmux_free(each.ctypes)


def test_sigterm_leaves_each_job_answered_or_never_begun(backend):
    problem, values = inline(60)
    with Daemon(backend) as daemon, Wire(daemon.socket) as wire:
        region, memory = wire.attach(len(problem["a"]) * 2)
        memory[:] = np.frombuffer(problem["a"] + problem["b"])
        places = {"a": {"region": region}, "b": {"region": region, "offset": len(problem["a"])}}
        for _ in range(100):
            wire.send("solve", **{**problem, **places, "jobz": "N"})
        first = wire.receive()
        daemon.terminate()
        messages = [first, *iter(wire.receive, None)]
        *replies, last = (each for each in messages if each[1] != "progress")
        assert last == CLOSING and daemon.process.wait(60) == 0
        for _, _, error, result in replies:
            assert error is None
            assert_values(result["w"], values)


def test_a_deadline_does_not_return_shared_arrays_that_are_in_use(faulty, mux):
    a, b, values = (shared_copy(each) for each in pencil(20))
    w = shared_copy(np.zeros(20))
    faulty.switch("hold")
    wait = mux.submit(20, a=a, b=b, w=w, deadline=0.5)
    faulty.await_solves(1)
    threading.Timer(0.7, faulty.switch, ["hold", False]).start()
    assert wait() == 0
    assert_values(w, values)


def test_a_deadline_under_back_pressure_leaves_the_other_jobs_alone(faulty, mux):
    a, b, values = pencil(30)
    shared, w, spare = shared_copy(a), np.zeros(30), np.zeros(30)
    faulty.switch("hold")
    wait = mux.submit(30, a=shared, b=b, w=w, jobz=b"V")
    faulty.await_solves(1)
    waits = []
    while not last_error().endswith("before the request was sent"):
        waits.append(mux.submit(30, a=a, b=b, w=spare, deadline=0.05))
    assert {each() for each in waits} == {E.DEADLINE}
    faulty.switch("hold", on=False)
    assert wait() == 0
    assert_values(w, values)
    assert mux.solve(30, a=a, b=b, w=spare) == 0
    assert_values(spare, values)


@pytest.mark.parametrize("accident", ["cut", "garbled"])
@pytest.mark.parametrize("place", ["buffer", "shared"])
def test_a_broken_link_neither_repeats_nor_outruns_a_job(faulty, tmp_path, accident, place):
    a, b, values = pencil(20)
    w = shared_copy(np.zeros(20)) if place == "shared" else np.zeros(20)
    relay = Relay(tmp_path / "s", faulty)
    with contextlib.closing(relay), Connection(tmp_path / "s") as mux:
        a = mux.buffer(a.nbytes) if place == "buffer" else a
        faulty.switch("hold")
        wait = mux.submit(20, a=a, b=b, w=w, jobz=b"V")
        faulty.await_solves(1)
        client, daemon = relay.links[0]
        if accident == "cut":
            daemon.shutdown(socket.SHUT_WR)
        else:
            client.send(b"?")
        release_soon(faulty)
        assert wait() == E.LOST and "may have been written" in last_error()
        if place == "shared":
            assert_values(w, values)
        else:
            lib.eigmux_buffer_free(a)
        assert status_of(faulty)["jobs_done"] == faulty.log().count("faulty: solve") == 1


def test_a_deadline_covers_attaching_and_detaching(faulty, mux):
    for n in (100, 100, 600):
        a, b, values = pencil(n)
        w = np.zeros(n)
        with frozen(faulty):
            assert mux.solve(n, a=a, b=b, w=w, deadline=0.1) == E.DEADLINE
        assert mux.solve(n, a=a, b=b, w=w) == 0
        assert_values(w, values)


def test_a_deadline_covers_reconnecting_and_a_full_backlog(tmp_path):
    a, w = np.eye(2), np.zeros(2)
    with Daemon("cpu", socket=tmp_path / "s") as daemon:
        mux = Connection(daemon.socket)
        pid = status_of(daemon)["pid"]
        os.kill(pid, signal.SIGSTOP)
        wait = mux.submit(2, a=a, w=w, deadline=0.5)
        daemon.process.send_signal(signal.SIGSTOP)
        os.kill(pid, signal.SIGKILL)
        try:
            assert wait() == E.DEADLINE
        finally:
            daemon.process.send_signal(signal.SIGCONT)
        wait_until(lambda: daemon.log().count("ready on") == 2)
    deaf = socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX, backlog=0)
    with mux, deaf, Wire(tmp_path / "s"):
        assert mux.solve(2, a=a, w=w, deadline=0.1) == E.DEADLINE


def test_empty_regions_make_way_at_the_daemon_s_limit():
    with Daemon("cpu") as daemon, Wire(daemon.socket) as hog, Connection(daemon.socket) as mux:
        assert mux.solve(1000, a=np.zeros((1000, 1000)), w=np.zeros(1000)) == 0
        room = hog.call("hello")["limits"]["region_bytes"] - hog.call("status")["region_bytes"]
        with open(memfd(room - (8 << 20))) as sparse:
            hog.call("attach", fds=[sparse.fileno()])
        assert mux.solve(1300, a=np.zeros((1300, 1300)), w=np.zeros(1300)) == 0, last_error()


def test_an_inherited_connection_sets_info_and_no_route(mux):
    a, w, info = np.eye(2), np.zeros(2), np.zeros(1, np.int32)
    assert mux.solve(2, a=a, w=w) == 0
    problem = Problem(size=ctypes.sizeof(Problem), n=2, info=info.ctypes.data)
    problem.a, problem.w = Array(host=a.ctypes.data), Array(host=w.ctypes.data)
    lib.eigmux_last_route.restype = ctypes.c_char_p
    if (child := os.fork()) == 0:
        status = lib.eigmux_solve(mux.mux, ctypes.byref(problem))
        os._exit((status, info[0], lib.eigmux_last_route()) != (E.LOST, E.LOST, b""))
    assert os.waitpid(child, 0)[1] == 0


def test_close_cancels_what_is_queued_and_awaits_what_runs(faulty, mux):
    a, b, values = pencil(20)
    results = np.zeros((4, 20))
    faulty.switch("hold")
    waits = [mux.submit(20, a=a, b=b, w=w, device=1) for w in results]
    faulty.await_solves(2)
    closer = threading.Thread(target=mux.close)
    wait_until(lambda: status_of(faulty)["jobs_queued"] == 2)
    closer.start()
    wait_until(lambda: status_of(faulty)["jobs_queued"] == 0)
    assert closer.is_alive()
    faulty.switch("hold", on=False)
    closer.join()
    assert_values(results, [values, values, 0 * values, 0 * values])
    assert [wait() for wait in waits] == [0, 0, E.CANCELED, E.CANCELED]


def test_more_jobs_in_flight_than_the_daemon_reads_at_once(cpu_daemon):
    a, b, values = pencil(20)
    results = np.zeros((3000, 20))
    with Connection(cpu_daemon.socket) as mux:
        waits = [mux.submit(20, a=a, b=b, w=w) for w in results]
        assert [wait() for wait in reversed(waits)] == [0] * len(waits)
    assert_values(results, [values] * len(waits))


def test_closing_gives_back_descriptors_and_shared_memory(faulty):
    a, b, _ = pencil(700)
    Connection(faulty.socket).close()
    before = os.listdir("/proc/self/fd")
    with Connection(faulty.socket) as mux:
        assert mux.solve(700, a=a, b=b, w=np.zeros(700)) == 0
    assert len(os.listdir("/proc/self/fd")) <= len(before)
    wait_until(lambda: status_of(faulty)["region_bytes"] == 0)


def test_sigterm_finishes_the_running_jobs_and_says_that_the_rest_never_began(faulty):
    faulty.switch("hold")
    with Wire(faulty.socket) as busy, Wire(faulty.socket) as idle:
        idle.call("hello")
        *running, _ = (busy.send("solve", **inline(5)[0], device=0) for _ in range(3))
        faulty.await_solves(2)
        assert busy.call("status")["jobs_queued"] == 1
        faulty.process.terminate()
        assert [idle.receive(), idle.receive()] == [CLOSING, None]
        faulty.switch("hold", on=False)
        assert [bool(busy.reply(each)[1]) for each in running] == [True, True]
        while (last := busy.receive())[1] == "progress":
            pass
        assert [last, busy.receive()] == [CLOSING, None]
    assert faulty.log().count("faulty: solve") == 2
    assert faulty.process.wait(30) == 0
    assert not faulty.socket.exists()


def test_sigterm_keeps_a_result_when_a_later_job_needs_new_memory(faulty, mux):
    (a, b, values), w = pencil(100), np.zeros(100)
    faulty.switch("hold")
    wait = mux.submit(100, a=a, b=b, w=w)
    faulty.await_solves(1)
    with Wire(faulty.socket) as idle:
        idle.call("hello")
        faulty.process.terminate()
        assert idle.receive() == CLOSING
    release_soon(faulty)
    assert mux.solve(1500, a=np.zeros((1500, 1500)), w=np.zeros(1500)) == E.NODAEMON
    assert wait() == 0
    assert_values(w, values)
    assert faulty.process.wait(30) == 0


def test_a_daemon_that_has_gone_is_reported_and_a_new_one_is_found(tmp_path):
    a, b, values = pencil(50)
    w = np.zeros(50)
    with Daemon("cpu", socket=tmp_path / "s"):
        mux = Connection(tmp_path / "s")
    with mux:
        assert mux.solve(50, a=a, b=b, w=w) == E.NODAEMON
        with Daemon("cpu", socket=tmp_path / "s"):
            assert mux.solve(50, a=a, b=b, w=w) == 0
            assert lib.eigmux_set_device(mux.mux, ctypes.c_int(0)) == 0
    assert_values(w, values)
