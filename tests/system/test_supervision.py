"""Faults, hangs and restarts, as clients and a service manager see them."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.daemon import BUILD, Daemon, FaultyDaemon, wait_until
from support.library import Connection, last_error, lib, shared_copy
from support.wire import ALICE, E, Wire, assert_solves, assert_values, inline, pencil, status_of

A, B, VALUES = pencil(30)
TRIPWIRE_LENGTH = 1313
UNHURRIED_ORDER = 1000  # a solve that the watchdog allows 20 s

# Makes the job that faults twice. Its user is the one in its second argument.
CULPRIT = f"""
import ctypes as c, os, sys
lib = c.CDLL(sys.argv[1])
os.setuid(int(sys.argv[2]))
x = (c.c_double * {TRIPWIRE_LENGTH})()
print(*(lib.eigmux_dadd(None, c.c_size_t(len(x)), x, x, x) for _ in range(2)))
"""


def assert_served(mux):
    w = np.zeros(len(A))
    assert mux.solve(len(A), a=A, b=B, w=w) == 0, last_error()
    assert_values(w, VALUES)


@contextlib.contextmanager
def stopped(*pids):
    for pid in pids:
        os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        for pid in reversed(pids):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)


def impatient():
    return FaultyDaemon(arguments=["--watchdog", "0.5"])


def test_a_job_that_always_faults_leaves_the_others_served(backend):
    """On the GPU the fault is a real sticky error."""
    module = {"TRIPWIRE_MODULE": str(BUILD / f"lib/eigmux/{backend}.so")}
    uid = ALICE if os.geteuid() == 0 else os.geteuid()
    with Daemon(str(BUILD / "bench/tripwire.so"), env=module) as daemon:
        daemon.folder.chmod(0o755)
        daemon.socket.chmod(0o666)
        command = [sys.executable, "-c", CULPRIT, BUILD / "lib/libeigmux.so", str(uid)]
        with Connection(daemon.socket) as mux, ThreadPoolExecutor(1) as threads:
            assert_served(mux)
            culprit = threads.submit(daemon.run, *command)
            while not culprit.done():
                assert_served(mux)
            assert culprit.result().stdout.split() == [str(E.DEVICE)] * 2, culprit.result().stderr
            assert_served(mux)
        assert daemon.log().count(f"(user {uid}) has failed alone") == 2
        assert status_of(daemon)["restarts"] == daemon.log().count("ready on") - 1 >= 4


def test_a_suspect_reruns_alone(faulty):
    problem, values = inline(5)
    faulty.switch("break-once")
    with Wire(faulty.socket) as wire:
        wire.send("solve", **problem, device=0, tag=1)
        assert wire.receive() is None
    faulty.switch("hold")
    with Wire(faulty.socket) as wire:
        suspect = wire.send("solve", **problem, device=0, tag=1)
        faulty.await_solves(2)
        other = wire.send("solve", **problem, device=0, tag=2)
        status = wire.call("status")
        assert (status["jobs_running"], status["jobs_queued"]) == (1, 1)
        faulty.switch("hold", on=False)
        for request in (suspect, other):
            assert_values(wire.result(request)["w"], values)


def test_a_new_process_warms_up_beside_the_old_one_but_answers_only_after_it(faulty):
    with Connection(faulty.socket) as mux, Wire(faulty.socket) as witness:
        old = witness.call("status")["pid"]
        faulty.switch("linger")
        faulty.switch("break-once")
        w = np.zeros(len(A))
        wait = mux.submit(len(A), a=A, b=B, w=w)
        try:
            wait_until(lambda: faulty.log().count("device 1: Faulty 1") == 2)
            assert witness.call("status")["pid"] == old
            assert faulty.log().count("ready on") == 1
        finally:
            faulty.switch("linger", on=False)
        assert wait() == 0
        assert_values(w, VALUES)


def test_a_handle_from_before_a_restart_names_nothing(backend):
    with Daemon(backend) as daemon:
        with Wire(daemon.socket) as wire:
            wire.call("hello", session=bytes(16))
            old = wire.call("alloc", bytes=8), {"region": wire.attach(4096)[0]}
            os.kill(wire.call("status")["pid"], signal.SIGKILL)
            assert wire.receive() is None
        with Wire(daemon.socket) as wire:
            wire.call("hello", session=bytes(16))
            wire.call("alloc", bytes=8)
            wire.attach(4096)
            for place in old:
                wire.assert_error(wire.send("copy", bytes=8, **{"from": place}), E.LOST, "restart")


def test_a_job_that_hangs_gets_an_error_and_the_daemon_goes_on():
    with impatient() as faulty, Connection(faulty.socket) as mux:
        faulty.switch("hold")
        assert mux.solve(5, a=np.eye(5), w=np.zeros(5)) == E.DEVICE, last_error()
        assert faulty.log().count("a device has hung") >= 2
        faulty.switch("hold", on=False)
        assert_served(mux)


def test_a_frozen_serving_process_is_replaced():
    with impatient() as faulty, Wire(faulty.socket) as wire:
        with stopped(wire.call("status")["pid"]):
            wait_until(lambda: "the service is frozen" in faulty.log())
        with Wire(faulty.socket) as again:
            assert_solves(again)


def test_a_client_gives_up_on_a_frozen_daemon_and_keeps_its_memory_from_the_late_job():
    with impatient() as faulty, Connection(faulty.socket) as mux:
        a, w = np.eye(UNHURRIED_ORDER), shared_copy(np.zeros(UNHURRIED_ORDER))
        faulty.switch("hold")
        wait = mux.submit(len(a), a=a, w=w)
        faulty.await_solves(1)
        with Connection(faulty.socket) as other:
            with stopped(faulty.process.pid, status_of(faulty)["pid"]):
                assert other.solve(2, a=np.eye(2), w=np.zeros(2)) == E.NODAEMON
                assert "is frozen" in last_error()
                assert wait() == E.LOST and "may still write" in last_error()
                lib.eigmux_free(w.ctypes)
                later = shared_copy(np.zeros(len(a)))
            faulty.switch("hold", on=False)
            wait_until(lambda: status_of(faulty)["jobs_running"] == 0)
            assert not later.any()
            assert_served(other)


def test_a_client_outwaits_a_daemon_that_is_only_busy():
    """The job takes longer than a client bears silence."""
    n = UNHURRIED_ORDER
    with FaultyDaemon(arguments=["--watchdog", "1"]) as faulty, Connection(faulty.socket) as mux:
        faulty.switch("hold")
        threading.Timer(2.5, faulty.switch, ["hold", False]).start()
        w = np.zeros(n)
        assert mux.solve(n, a=np.eye(n), w=w) == 0, last_error()
        assert_values(w, 1)
        assert faulty.log().count("ready on") == 1


def test_the_service_manager_hears_only_from_a_daemon_that_works(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(30)
        env = {"NOTIFY_SOCKET": str(tmp_path / "notify")}
        with FaultyDaemon(arguments=["--watchdog", "1"], env=env) as faulty:
            assert [manager.recv(100), manager.recv(100)] == [b"READY=1", b"WATCHDOG=1"]
            with stopped(status_of(faulty)["pid"]):
                manager.setblocking(False)
                with contextlib.suppress(BlockingIOError):
                    while manager.recv(100):
                        pass
                manager.settimeout(30)
                beats = list(iter(lambda: manager.recv(100), b"READY=1"))
            assert len(beats) <= 2, "of the 8 ticks for which it was frozen"
        assert set(iter(lambda: manager.recv(100), b"STOPPING=1")) <= {b"WATCHDOG=1"}


def test_a_restart_on_a_kept_socket_costs_even_jobs_in_place_nothing(tmp_path):
    """As with `systemctl restart`: the socket outlives the daemon."""
    with socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX) as listener:

        def activated():
            daemon = FaultyDaemon(socket=tmp_path / "s")
            script = 'exec 3<&0; LISTEN_FDS=1 LISTEN_PID=$$ exec "$@"'
            daemon.command = ["sh", "-c", script, "sh", *daemon.command]
            return daemon

        with (
            standard_input(listener),
            activated() as first,
            Wire(tmp_path / "s") as idle,  # the oldest connection is the last to be dismissed
            Connection(tmp_path / "s") as mux,
        ):
            first.switch("hold")
            jobs = [[shared_copy(each) for each in (A, B, 0 * VALUES)] for _ in range(5)]
            waits = [mux.submit(len(A), a=a, b=b, w=w, jobz=b"V", device=1) for a, b, w in jobs]
            first.await_solves(2)
            idle.call("hello")
            first.terminate()
            assert idle.receive()[1] == "closing"
            first.switch("hold", on=False)
            assert first.process.wait(30) == 0
            with activated() as second:
                assert [wait() for wait in waits] == [0] * 5, last_error()
                assert second.log().count("faulty: solve") == 3
    assert_values([w for _, _, w in jobs], [VALUES] * 5)


@contextlib.contextmanager
def standard_input(file):
    kept = os.dup(0)
    os.dup2(file.fileno(), 0)
    try:
        yield
    finally:
        os.dup2(kept, 0)
        os.close(kept)


@pytest.mark.parametrize("is_journal", [True, False])
def test_only_the_journal_gets_priorities_and_no_text_forges_a_line(tmp_path, is_journal):
    with open(tmp_path / "log", "w") as log:
        stream = os.fstat(log.fileno())
        env = {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino + (not is_journal)}"}
        subprocess.run([BUILD / "bin/eigmuxd", "x\n<0>y"], env=env, stderr=log, check=False)
    line = 'unexpected argument "x?<0>y"; see eigmuxd --help\n'
    assert (tmp_path / "log").read_text() == ("<3>" if is_journal else "eigmuxd: ") + line
