"""Which calls go to the daemon with the default settings, and what is said of the others."""

import os
import signal
import socketserver
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.command import definite, hermitian
from support.daemon import BUILD, Daemon, wait_until
from support.dropin import TYPES, Call, jobs_done, own_lapack
from support.wire import status_of

N = 80
LANES = 4  # of tests/system/faulty, on its two devices


def is_sent(daemon, drop_in, routine, a, b=None, **given):
    b = definite(len(a)) if b is None else b
    before = jobs_done(daemon)
    assert Call(routine, a, b, **given).make(drop_in).info[0] == 0
    return jobs_done(daemon) > before


def assert_right(drop_in):
    a = hermitian(N)
    call = Call("dsyevd", a).make(drop_in)
    assert call.info[0] == 0
    np.testing.assert_allclose(call.w[:N], np.linalg.eigvalsh(a), rtol=0, atol=1e-12)
    return call


def only_line(capfd):
    out, err = capfd.readouterr()
    assert out == "" and err.count("\n") == 1 and err.startswith("eigmux: "), err
    return err


@pytest.mark.parametrize(
    ("routine", "least", "given"),
    [
        ("dsyevd", 80, {}),
        ("ssygv", 64, {}),
        ("chegv", 48, {}),
        ("zhegvd", 72, {"jobz": "N"}),
        ("dsygvx", 96, {"range": "I", "iu": 12}),
        ("ssyevr", 112, {"range": "I", "iu": 16}),
        ("dsygvx", 128, {"range": "I", "iu": 1}),
        ("dsyevd", 112, {"jobz": "N"}),
        ("dsyevx", 128, {"range": "I", "iu": 40, "jobz": "N"}),
        ("dsyevx", 128, {"range": "V", "jobz": "N"}),
        ("dsyevx", 128, {"range": "V", "jobz": "V"}),
    ],
)
def test_least_orders(hopper, drop_in, capfd, routine, least, given):
    assert not is_sent(hopper, drop_in, routine, hermitian(least - 1), **given)
    assert is_sent(hopper, drop_in, routine, hermitian(least), **given)
    assert capfd.readouterr() == ("", "")


def test_other_gpus_need_larger_orders(as_gpu, drop_in, tmp_path):
    with as_gpu(major=8, socket=tmp_path / "socket") as daemon:
        assert not is_sent(daemon, drop_in, "dsyevd", hermitian(319))
        assert is_sent(daemon, drop_in, "dsyevd", hermitian(320))


def test_min_n_replaces_the_orders_and_no_other_rule(hopper, drop_in, monkeypatch):
    monkeypatch.setenv("EIGMUX_MIN_N", "10")
    assert not is_sent(hopper, drop_in, "dsyev", hermitian(9), jobz="N")
    assert is_sent(hopper, drop_in, "dsyev", hermitian(10), jobz="N")
    assert not is_sent(hopper, drop_in, "dsyev", np.eye(10))


def test_a_mistaken_setting_is_named(hopper, drop_in, monkeypatch, capfd):
    monkeypatch.setenv("EIGMUX_MIN_N", "-1")
    assert not is_sent(hopper, drop_in, "dsyevd", hermitian(N - 1))
    assert "EIGMUX_MIN_N is ignored" in only_line(capfd)


def banded(a, width):
    return np.triu(np.tril(a, width), -width)


def graded(a, smallest):
    root = np.geomspace(1, smallest, len(a)) ** 0.5
    return root[:, None] * a * root


def shuffled(a):
    order = np.random.default_rng(0).permutation(len(a))
    return a[order][:, order]


def without_diagonal(a):
    return a - np.diag(np.diag(a))


def with_entry(a, i, j, value):
    a = a.astype(type(value))
    a[i, j], a[j, i] = value, np.conj(value)
    return a


A, B = hermitian(N), definite(N)
STRUCTURES = {
    "tridiagonal": ("dsyev", banded(A, 1), B, "tridiagonal"),
    "tridiagonal, complex": ("zheevr", banded(hermitian(N, complex), 1), B, "tridiagonal"),
    "tridiagonal with -0": ("dsyev", -banded(A, 1), B, "tridiagonal"),
    "diagonal": ("dsyevd", banded(B, 0), B, "tridiagonal"),
    "tridiagonal with a diagonal B": ("dsygvx", banded(A, 1), banded(B, 0), "tridiagonal"),
    "graded": ("dsyevd", graded(A, 1e-12), B, "graded"),
    "graded upwards": ("dsyevx", graded(A, 1e12), B, "graded"),
    "graded and shuffled": ("dsyevr", shuffled(graded(A, 1e-12)), B, "graded"),
    "graded without a diagonal": ("dsyev", without_diagonal(graded(A, 1e-12)), B, "graded"),
    "graded for single precision": ("cheev", graded(A, 1e-6), B, "graded"),
    "a graded B": ("dsygv", A, graded(B, 1e-12), "graded"),
    "tridiagonal for divide and conquer": ("dsyevd", banded(A, 1), B, None),
    "pentadiagonal": ("dsyev", banded(A, 2), B, None),
    "periodic": ("dsyev", with_entry(banded(A, 1), N - 1, 0, 2.0), B, None),
    "periodic, complex": ("cheev", with_entry(banded(A, 1), N - 1, 0, 2j), B, None),
    "one entry beside the band": ("ssyev", with_entry(banded(A, 1), 2, 0, 2.0), B, None),
    "one at its other end": ("zheev", with_entry(banded(A, 1), N - 1, N - 3, 2j), B, None),
    "tridiagonal with a tridiagonal B": ("dsygv", banded(A, 1), banded(B, 1), None),
    "mildly graded": ("dsyev", graded(A, 1e-6), B, None),
    "no diagonal": ("dsyev", without_diagonal(A), B, None),
    "imaginary": ("zheev", 1j * (np.tril(A, -1) - np.triu(A, 1)), B, None),
    "all tiny": ("dsyev", A * 1e-200, B, None),
}


@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize("name", STRUCTURES)
def test_structure(hopper, drop_in, capfd, name, uplo):
    routine, a, b, reason = STRUCTURES[name]
    for _ in range(2):
        assert is_sent(hopper, drop_in, routine, a, b, uplo=uplo) == (reason is None)
    if reason:
        assert reason in only_line(capfd)


@pytest.mark.parametrize("routine", ["dsyev", "dsyevr", "dsyevx", "zheev"])
def test_small_eigenvalues_of_a_graded_tridiagonal_matrix_are_lapacks(hopper, drop_in, routine):
    a = graded(banded(B, 1), 1e-40).astype(TYPES[routine[:3]])
    ours, theirs = (Call(routine, a).make(library) for library in (drop_in, own_lapack()))
    assert ours.bits() == theirs.bits() and 0 < ours.w[0] < 1e-37


def test_an_absent_daemon_is_named_once_and_found_when_it_comes(as_gpu, drop_in, tmp_path, capfd):
    Call("dsyevd", hermitian(N - 1)).make(drop_in)
    assert capfd.readouterr() == ("", "")
    for _ in range(3):
        assert_right(drop_in)
    line = only_line(capfd)
    assert f"dsyevd_ of order {N} goes to the program's own LAPACK: no daemon" in line
    with as_gpu(socket=tmp_path / "socket") as daemon:
        wait_until(lambda: is_sent(daemon, drop_in, "dsyevd", A), 600)


def test_a_socket_that_fails_slowly_is_not_tried_at_each_call(drop_in, tmp_path, capfd):
    attempts = []

    class HangsUp(socketserver.BaseRequestHandler):
        def handle(self):
            attempts.append(self.request)
            time.sleep(0.05)

    server = socketserver.UnixStreamServer(str(tmp_path / "socket"), HangsUp)
    with server, ThreadPoolExecutor() as threads:
        threads.submit(server.serve_forever, 0.01)
        try:
            assert_right(drop_in)
            first = len(attempts)
            for _ in range(10):
                assert_right(drop_in)
        finally:
            server.shutdown()
    assert len(attempts) == first > 0
    assert "goes to the program's own LAPACK" in only_line(capfd)


def test_a_problem_past_a_limit_does_not_stop_the_next(as_gpu, drop_in, tmp_path, capfd):
    large = hermitian(600)
    with as_gpu(socket=tmp_path / "socket", arguments=["--limit", "mapped=2M"]) as daemon:
        ours, theirs = (Call("dsyevd", large).make(each) for each in (drop_in, own_lapack()))
        assert ours.bits() == theirs.bits()
        assert is_sent(daemon, drop_in, "dsyevd", A)
    assert "limit is 2 MiB" in only_line(capfd)


def test_control_characters_do_not_reach_the_terminal(drop_in, tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("EIGMUX_SOCKET", str(tmp_path / "a\x1b[2J\nb"))
    assert_right(drop_in)
    assert "a?[2J?b" in only_line(capfd)


def test_a_daemon_on_the_cpu_gets_nothing(cpu_daemon, drop_in, monkeypatch, capfd):
    monkeypatch.setenv("EIGMUX_SOCKET", str(cpu_daemon.socket))
    assert not any(is_sent(cpu_daemon, drop_in, "dsyevd", A) for _ in range(3))
    assert "serves from the CPU" in only_line(capfd)


def test_a_daemon_that_comes_back_on_the_cpu_is_noticed(as_gpu, drop_in, tmp_path, capfd):
    with as_gpu(socket=tmp_path / "socket") as daemon:
        assert is_sent(daemon, drop_in, "dsyevd", A)
    with Daemon("cpu", socket=tmp_path / "socket") as daemon:
        assert_right(drop_in)
        assert not is_sent(daemon, drop_in, "dsyevd", A)
    assert "serves from the CPU" in only_line(capfd)


@pytest.fixture
def faulty_gpu(as_gpu, tmp_path):
    """Files in tmp_path steer it, as tests/system/faulty describes."""
    env = {"FAULTY": str(tmp_path), "FAULTY_CPU": str(BUILD / "lib/eigmux/cpu.so")}
    return as_gpu(inner="tests/faulty.so", env=env, socket=tmp_path / "socket")


def test_a_busy_daemon_is_waited_for(faulty_gpu, drop_in, tmp_path, capfd):
    callers = 8
    with faulty_gpu as daemon, ThreadPoolExecutor(callers) as threads:
        (tmp_path / "hold").touch()
        try:
            calls = [threads.submit(assert_right, drop_in) for _ in range(callers)]
            wait_until(lambda: status_of(daemon)["jobs_queued"] == callers - LANES)
        finally:
            (tmp_path / "hold").unlink()
        assert all(call.result().bits() == calls[0].result().bits() for call in calls)
        assert jobs_done(daemon) == callers
    assert capfd.readouterr() == ("", "")


def kill_in_mid_solve(daemon, drop_in, folder, supervisor_too):
    serving = status_of(daemon)["pid"]
    (folder / "hold").touch()
    with ThreadPoolExecutor() as threads:
        try:
            solving = threads.submit(assert_right, drop_in)
            wait_until(lambda: "faulty: solve" in daemon.log())
            if supervisor_too:
                daemon.process.kill()
                daemon.process.wait()
            os.kill(serving, signal.SIGKILL)
        finally:
            (folder / "hold").unlink()
        return solving.result()


def test_a_restart_in_mid_solve_is_waited_for(faulty_gpu, drop_in, tmp_path, capfd):
    with faulty_gpu as daemon:
        interrupted = kill_in_mid_solve(daemon, drop_in, tmp_path, supervisor_too=False)
        assert jobs_done(daemon) == 1
        assert interrupted.bits() == assert_right(drop_in).bits()
    assert capfd.readouterr() == ("", "")


def test_a_daemon_killed_in_mid_solve_leaves_the_inputs_intact(
    faulty_gpu, drop_in, tmp_path, capfd
):
    with pytest.raises(AssertionError, match="faulty: solve"), faulty_gpu as daemon:
        interrupted = kill_in_mid_solve(daemon, drop_in, tmp_path, supervisor_too=True)
    assert interrupted.bits() == Call("dsyevd", A).make(own_lapack()).bits()
    assert_right(drop_in)
    assert "no daemon" in only_line(capfd)


def test_a_frozen_daemon_is_given_up_and_found_again(as_gpu, drop_in, tmp_path, capfd):
    with as_gpu(socket=tmp_path / "socket", arguments=["--watchdog", "0.5"]) as daemon:
        assert is_sent(daemon, drop_in, "dsyevd", A)
        pids = [daemon.process.pid, status_of(daemon)["pid"]]
        try:
            for pid in pids:
                os.kill(pid, signal.SIGSTOP)
            abandoned = assert_right(drop_in)
        finally:
            for pid in reversed(pids):
                os.kill(pid, signal.SIGCONT)
        before = jobs_done(daemon)
        assert_right(drop_in)
        assert jobs_done(daemon) > before
    assert abandoned.bits() == Call("dsyevd", A).make(own_lapack()).bits()
    assert "is frozen" in only_line(capfd)


def test_a_gpu_that_always_fails_is_left_alone(faulty_gpu, drop_in, tmp_path, capfd):
    with faulty_gpu as daemon:
        (tmp_path / "break").touch()
        assert_right(drop_in)
        attempts = daemon.log().count("faulty: solve")
        assert_right(drop_in)
        assert daemon.log().count("faulty: solve") == attempts > 0
    assert "goes to the program's own LAPACK" in only_line(capfd)
