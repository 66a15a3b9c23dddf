"""Starting eigmuxd, finding its socket, and the sentences for what goes wrong on the way."""

import grp
import os
import shutil
import signal
import socket
import stat
import subprocess

import pytest
from support.daemon import (
    BUILD,
    HAS_GPU,
    Daemon,
    FaultyDaemon,
    skip_unless_usable,
)
from support.library import last_error, lib
from support.wire import ALICE, E, Wire, acting_as, assert_values, inline

PROBLEM, VALUES = inline(5)


def run(program, *arguments, **env):
    command = [BUILD / "bin" / program, *arguments]
    env = {**os.environ, **env}
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=60, check=False)


def assert_fails(done, *words):
    assert done.returncode != 0 and all(each in done.stderr for each in words), done.stderr


def assert_serves(path):
    with Wire(path) as wire:
        assert_values(wire.call("solve", **PROBLEM)["w"], VALUES)


def test_no_daemon(tmp_path):
    done = run("eigmux", "status", EIGMUX_SOCKET=str(tmp_path / "s"))
    assert_fails(done, "no daemon is running", str(tmp_path / "s"), "$EIGMUX_SOCKET", "eigmuxd &")


def test_no_daemon_on_a_socket_that_a_plain_eigmuxd_would_not_take(tmp_path):
    done = run("eigmux", "status", "--socket", str(tmp_path / "s"))
    assert_fails(done, "no daemon is running", "eigmuxd --socket")


def test_a_path_that_is_no_socket(tmp_path):
    assert_fails(run("eigmux", "status", EIGMUX_SOCKET=str(tmp_path)), "is not a socket")


def test_a_stale_socket_is_named_and_then_replaced(tmp_path):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(tmp_path / "s"))
    assert_fails(run("eigmux", "status", EIGMUX_SOCKET=str(tmp_path / "s")), "stale", "eigmuxd &")
    with Daemon("cpu", socket=tmp_path / "s") as daemon:
        assert_serves(daemon.socket)
        assert stat.S_IMODE(daemon.socket.stat().st_mode) == 0o600
    assert list(tmp_path.iterdir()) == []


def test_a_second_daemon_leaves_the_first_serving(cpu_daemon):
    assert_fails(run("eigmuxd", "--socket", cpu_daemon.socket), "already listening")
    assert_serves(cpu_daemon.socket)


def test_what_is_not_ours_is_left_alone(tmp_path):
    (tmp_path / "file").write_text("data")
    assert_fails(run("eigmuxd", "--socket", tmp_path / "file"), "not a socket")
    assert (tmp_path / "file").read_text() == "data"
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(tmp_path / "s"))
        other.listen()
        assert_fails(run("eigmuxd", "--socket", tmp_path / "s"), "already listening")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "s"]


def test_a_path_that_is_too_long(tmp_path):
    longest = str(tmp_path / "s").ljust(107, "s")
    for program in (["eigmuxd"], ["eigmux", "status"]):
        assert_fails(run(*program, EIGMUX_SOCKET=longest + "s"), "too long", "108 bytes")
    with Daemon("cpu", socket=longest) as daemon:
        assert daemon.run("bin/eigmux", "status").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--backend", "gpu"], 'takes auto, cuda, cusolver or cpu, not "gpu"'),
        (["--devices", "0,,1"], "--devices takes"),
        (["--devices", "0,0"], "--devices takes"),
        (["--backend", "cpu", "--devices", "3"], "--devices names 3"),
        (["--fork\x1b[2J"], 'unknown option "--fork?[2J"'),
        (["--limit", "jobs=0"], "--limit takes"),
        (["--limit", "mapped=1X"], "--limit takes"),
        (["--limit", "mapped=99999999T"], "--limit takes"),
        (["--limit", "cores=1"], "--limit takes"),
        (["--watchdog", "nan"], "--watchdog takes"),
        (["--keep", "0"], "--keep takes"),
        (["--socket"], "a value is missing"),
        (["--socket", "/no/such/folder/s"], "does not exist; create it"),
    ],
)
def test_a_mistaken_option(tmp_path, arguments, words):
    assert_fails(run("eigmuxd", *arguments, EIGMUX_SOCKET=str(tmp_path / "s")), words)
    assert list(tmp_path.iterdir()) == []


def test_the_user_s_own_socket_is_the_default(tmp_path):
    env = {"EIGMUX_SOCKET": "", "XDG_RUNTIME_DIR": str(tmp_path)}
    daemon = Daemon("cpu")
    daemon.env |= env
    with daemon:
        assert_serves(tmp_path / "eigmux.sock")
        assert run("eigmux", "status", **env).returncode == 0
    tmp_path.chmod(0o777)
    assert_fails(run("eigmuxd", **env), "only this user can write to")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to listen as another user")
@pytest.mark.skipif(os.path.exists("/run/eigmux.sock"), reason="a system daemon is installed")
def test_a_default_socket_of_another_user_is_not_used(tmp_path):
    with socket.socket(socket.AF_UNIX) as planted:
        planted.bind(str(tmp_path / "eigmux.sock"))
        os.seteuid(65534)
        try:
            planted.listen()
        finally:
            os.seteuid(0)
        done = run("eigmux", "status", EIGMUX_SOCKET="", XDG_RUNTIME_DIR=str(tmp_path))
        assert_fails(done, "belongs to another user")
        with planted.accept()[0] as connection:
            assert connection.recv(1) == b""


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to connect as another user")
def test_a_user_outside_the_socket_s_group_is_told_its_name():
    group = next(each for each in grp.getgrall() if each.gr_gid not in [0, *os.getgroups()])
    with Daemon("cpu") as daemon:
        os.chown(daemon.socket, 0, group.gr_gid)
        for mode, words in ((0o660, f"the group {group.gr_name};"), (0o600, "another user's")):
            with acting_as(ALICE, daemon.socket, mode):
                assert not lib.eigmux_connect(bytes(daemon.socket))
            assert lib.eigmux_last_status() == E.ACCESS and words in last_error()


def test_the_serving_process_ends_with_its_supervisor(tmp_path):
    command = [BUILD / "bin/eigmuxd", "--backend", "cpu", "--socket", tmp_path / "s"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as supervisor:
        next(line for line in supervisor.stderr if "ready on" in line)
        supervisor.kill()
        assert "the supervisor has gone" in supervisor.communicate(timeout=30)[1]
    with Daemon("cpu", socket=tmp_path / "s") as daemon:
        assert_serves(daemon.socket)


def test_the_supervisor_gives_up_on_a_process_that_no_longer_starts():
    daemon = FaultyDaemon().__enter__()
    try:
        daemon.switch("no-start")
        with Wire(daemon.socket) as wire:
            os.kill(wire.call("status")["pid"], signal.SIGKILL)
        assert daemon.process.wait(60) == 1
        assert daemon.log().count("cannot serve") == 8 and "giving up" in daemon.log()
        assert not daemon.socket.exists()
    finally:
        daemon.process.kill()
        shutil.rmtree(daemon.folder)


@pytest.mark.skipif(HAS_GPU, reason="needs a machine with no GPU")
def test_without_a_gpu(tmp_path):
    with Daemon("auto") as daemon, Wire(daemon.socket) as wire:
        assert "no NVIDIA GPU" in daemon.log()
        assert wire.call("status")["backend"] == "cpu"
    cause = "driver" if (BUILD / "lib/eigmux/cuda.so").exists() else "eigmux-cuda"
    assert_fails(
        run("eigmuxd", "--backend", "cuda", "--socket", tmp_path / "s"), "not installed", cause
    )


def test_an_unusable_gpu_is_an_error(tmp_path):
    skip_unless_usable("auto")
    done = run("eigmuxd", "--socket", tmp_path / "s", CUDA_VISIBLE_DEVICES="")
    assert_fails(done, "has an NVIDIA GPU", "CUDA_VISIBLE_DEVICES", "--backend cpu")
