"""`eigmux doctor` finds what is wrong, and says how to mend it."""

import grp
import json
import os
import pwd
import re
import shutil
import signal
import socket
import tempfile
from pathlib import Path

import pytest
from support.command import Place, builds, copy_of_build
from support.daemon import BUILD, HAS_GPU, Daemon

FAKE_CUDA = BUILD / "tests/fake_cuda.so"
needs_no_gpu = pytest.mark.skipif(HAS_GPU, reason="needs a machine with no GPU")


@pytest.fixture
def place():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Place(Path(folder), "doctor")


def examine(place, *words, **options):
    """The report, whose form is checked: it fails if a line does, and each failure has a remedy."""
    status, out, err = place.finish(*words, **options)
    assert status == ("\nFAIL " in f"\n{out}"), out + err
    assert re.fullmatch(r"((ok|note|FAIL|) +\S.*\n)+", out), out
    assert "to mend:" in out.rpartition("FAIL ")[2] or status == 0, out
    return re.sub(" +", " ", out)


def fake_driver(place, **answers):
    shutil.copy(FAKE_CUDA, place.folder / "libcuda.so.1")
    place.env |= {"LD_LIBRARY_PATH": f"{place.folder}:{os.environ.get('LD_LIBRARY_PATH', '')}"}
    place.env |= {name: str(number) for name, number in answers.items()}


def test_healthy_daemon(place, daemon):
    report = examine(place, "--socket", daemon.socket)
    assert "FAIL" not in report
    assert f"ok socket {daemon.socket}: eigmuxd" in report and "ok group" in report
    assert f"ok solve device 0: n = 256, route {daemon.route(256)}" in report
    assert "ok libraries the CPU back end" in report and "ok libraries the drop-in" in report
    if daemon.backend == "cuda":
        assert "ok driver CUDA" in report and "ok libraries the CUDA back end" in report


@pytest.mark.skipif(Path("/run/eigmux.sock").exists(), reason="the system has a daemon")
@pytest.mark.parametrize("build", builds("bin/eigmux"))
def test_default_socket(place, build):
    if HAS_GPU and not (build / "lib/eigmux/cuda.so").exists():
        pytest.skip("built without CUDA")
    place.env |= {"EIGMUX_SOCKET": "", "XDG_RUNTIME_DIR": str(place.folder)}
    report = examine(place, build=build)
    assert "note socket no daemon is up" in report and "FAIL" not in report
    assert "a private daemon starts" in report and "ok solve device 0" in report
    with Daemon("cpu", socket=place.folder / "eigmux.sock") as daemon:
        assert f"ok socket {daemon.socket}" in examine(place, build=build)
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(str(daemon.socket))
    assert re.search("FAIL socket .* stale.*\n to mend: run `eigmuxd &`", examine(place))


def test_named_socket_that_is_absent(place):
    report = examine(place, "--socket", "new\x1b[2J\nline")
    assert re.search("FAIL socket .* no socket new.*line.*\n to mend: .*EIGMUX_SOCKET", report)
    assert "\x1b" not in report


def test_frozen_daemon(place):
    with Daemon("cpu") as daemon:
        pid = json.loads(daemon.run("bin/eigmux", "status", "--json").stdout)["pid"]
        os.kill(pid, signal.SIGSTOP)
        try:
            report = examine(place, "--socket", daemon.socket, "--timeout=0.2")
        finally:
            os.kill(pid, signal.SIGCONT)
    assert f"FAIL socket {daemon.socket}: no answer in 0.2 s" in report


def test_each_device_is_tried(place, faulty):
    assert re.findall(r"ok solve device (\d)", examine(place, "--socket", faulty.socket)) == [*"01"]


def test_wrong_answer(place):
    with Daemon("cpu", env={"LD_PRELOAD": str(BUILD / "tests/wrong_lapack.so")}) as daemon:
        report = examine(place, "--socket", daemon.socket)
    assert "FAIL solve device 0, route lapack: 1 wrong eigenvalues" in report


@pytest.mark.parametrize(
    ("part", "contents", "expected"),
    [
        ("bin/eigmuxd", None, "eigmuxd: No such file"),
        ("lib/eigmux/cpu.so", "damaged", "cpu.so does not load: .*too short"),
        ("lib/libeigmux-lapack.so", None, "libeigmux-lapack.so: No such file"),
    ],
)
def test_damaged_installation(place, part, contents, expected):
    build = copy_of_build(place.folder / "copy")
    (build / part).unlink()
    if contents:
        (build / part).write_text(contents)
    assert re.search(f"FAIL libraries .*{expected}.*\n to mend: inst", examine(place, build=build))


@pytest.mark.parametrize(
    ("code", "advice"), [(34, "stubs"), (802, "fabricmanager"), (803, "reboot"), (999, "dmesg")]
)
def test_driver_errors(place, cpu_daemon, code, advice):
    fake_driver(place, cuInit=code)
    report = examine(place, "--socket", cpu_daemon.socket)
    assert re.search(f"note driver CUDA error {code}: .*\n to mend: .*{advice}", report)


@needs_no_gpu
def test_no_gpu(place, cpu_daemon):
    fake_driver(place, cuInit=100)
    assert "note driver there is no NVIDIA GPU" in examine(place, "--socket", cpu_daemon.socket)


def test_cuda_backend_against_the_driver(place, cpu_daemon):
    build = copy_of_build(place.folder / "copy")
    fake_driver(place, cuDriverGetVersion=12040, cuDeviceGetCount=2, cudaRuntimeGetVersion=12080)
    report = examine(place, "--socket", cpu_daemon.socket, build=build)
    assert "ok driver CUDA 12.4, 2 GPUs" in report and "though there is a GPU" in report
    assert re.search("cuda.so: No such file.*\n to mend: install the CUDA back end", report)
    shutil.copy(FAKE_CUDA, build / "lib/eigmux/cuda.so")
    assert "ok libraries the CUDA back end loads" in examine(place, build=build)
    report = examine(place, build=build, env={"cudaRuntimeGetVersion": "13000"})
    assert "FAIL libraries the CUDA back end needs CUDA 13, and the driver has 12" in report


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")
def test_groups(place):
    build = copy_of_build(place.folder / "copy")
    place.folder.chmod(0o755)
    nobody = pwd.getpwnam("nobody")
    own_group, other_group = grp.getgrgid(nobody.pw_gid), grp.getgrgid(1)

    def report_for(group, mode, groups=()):
        os.chown(daemon.socket, 0, group.gr_gid)
        daemon.socket.chmod(mode)
        return examine(place, build=build, user=nobody.pw_uid, group=54321, extra_groups=groups)

    with Daemon("cpu", socket=place.folder / "s") as daemon:
        advice = f"usermod --append --groups {other_group.gr_name} nobody"
        assert advice in report_for(other_group, 0o660)
        assert f"log in again, or run newgrp {own_group.gr_name}" in report_for(own_group, 0o660)
        assert "belongs to root, and its mode is 0600" in report_for(own_group, 0o600)
        assert "FAIL" not in report_for(other_group, 0o660, [other_group.gr_gid])
        place.env["EIGMUX_SOCKET"] = str(daemon.folder / "s")
        assert "is closed to you" in report_for(other_group, 0o660)
