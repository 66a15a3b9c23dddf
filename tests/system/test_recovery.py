"""What libeigmux's callers see of restarts, deadlines and closing."""

import ctypes
import os
import signal
import threading

import numpy as np
import pytest
from support.daemon import Daemon, wait_until
from support.library import Connection, last_error, lib, shared_copy
from support.wire import E, Wire, assert_values, inline, pencil


def status_of(daemon):
    with Wire(daemon.socket) as wire:
        return wire.call("status")


def kill_serving_process(daemon):
    starts = daemon.log().count("ready on")
    os.kill(status_of(daemon)["pid"], signal.SIGKILL)
    wait_until(lambda: daemon.log().count("ready on") > starts, 120)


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
    assert "ended 5 times" in last_error()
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


def test_a_deadline_does_not_return_shared_arrays_that_are_in_use(faulty, mux):
    a, b, values = (shared_copy(each) for each in pencil(20))
    w = shared_copy(np.zeros(20))
    faulty.switch("hold")
    wait = mux.submit(20, a=a, b=b, w=w, deadline=0.5)
    faulty.await_solves(1)
    threading.Timer(0.7, faulty.switch, ["hold", False]).start()
    assert wait() == 0
    assert_values(w, values)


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


def test_sigterm_finishes_the_jobs_in_hand(faulty):
    problem, values = inline(5)
    faulty.switch("hold")
    with Wire(faulty.socket) as busy, Wire(faulty.socket) as idle:
        idle.call("hello")
        request = busy.send("solve", **problem)
        faulty.await_solves(1)
        faulty.process.terminate()
        assert idle.receive() is None
        faulty.switch("hold", on=False)
        assert_values(busy.result(request)["w"], values)
    assert faulty.process.wait(30) == 0
    assert not faulty.socket.exists()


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
