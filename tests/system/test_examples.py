"""The Fortran, C and C++ examples, and what they print."""

import re

import numpy as np
import pytest
from support.daemon import BUILD
from support.shipping import needs, output


def lines_of(daemon, example):
    result = daemon.run(f"examples/{example}")
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout.splitlines()


def test_pencil(daemon):
    values, _, *vectors, route = lines_of(daemon, "pencil")
    angle = np.arange(1, 4) * np.pi / 4
    exact = (2 - 2 * np.cos(angle)) / (4 + 2 * np.cos(angle))
    assert values == "eigenvalues:" + "".join(f"{value:10.6f}" for value in exact)
    x = np.loadtxt(vectors)
    b = np.array([[4, 1, 0], [1, 4, 1], [0, 1, 4]])
    assert x.T @ b @ x == pytest.approx(np.eye(3), abs=1e-5)
    assert route == f"route: {daemon.route(3)}"


def test_beam(daemon):
    title, _, _, *rows = lines_of(daemon, "beam")
    assert title.endswith(f"n = 128, route {daemon.route(128)}")
    mode, computed, analytic, _, nodes = np.loadtxt(rows).T
    roots = np.array([1.8751041, 4.6940911, 7.8547574, 10.9955407, 14.1371684, 17.2787595])
    hertz = roots**2 * np.sqrt(210e9 * 0.01**2 / 12 / 7850) / (2 * np.pi)
    assert computed == pytest.approx(hertz, rel=1e-5)
    assert analytic == pytest.approx(hertz, abs=1e-4)
    assert list(mode - 1) == list(nodes) == list(range(6))


def test_buffers(daemon):
    assert lines_of(daemon, "buffers") == [
        f"add: add-{daemon.backend}",
        f"solve: {daemon.route(100)}",
        "eigenvalues from 0.5005 to 2.4995",
    ]


def test_devices(daemon):
    lines = lines_of(daemon, "devices")
    assert re.fullmatch(r"device 0: \S.*", lines[0])
    assert re.fullmatch(r"on device \d+, 20 \+ 22 = 42", lines[-1])
    figures = dict(re.split(r"\s{2,}", line.strip()) for line in lines[1:9])
    assert int(figures["multiprocessors"]) > 0
    assert int(figures["free memory (MiB)"]) <= int(figures["total memory (MiB)"])
    on_gpu = daemon.backend == "cuda"
    assert (figures["compute capability"] != "0.0") == on_gpu
    assert figures["largest block"] == ("1024 x 1024 x 64" if on_gpu else "0 x 0 x 0")


@pytest.mark.parametrize(("example", "n"), [("add", 1000), ("vector", 1000000)])
def test_adds(daemon, example, n):
    assert lines_of(daemon, example) == [f"{n} of {n} sums are right (route add-{daemon.backend})"]


@pytest.mark.parametrize("example", ["pencil", "buffers", "devices", "add", "vector"])
def test_with_no_daemon_an_example_says_how_to_start_one(cpu_daemon, tmp_path, example):
    env = {**cpu_daemon.env, "EIGMUX_SOCKET": str(tmp_path / "absent")}
    result = cpu_daemon.run(f"examples/{example}", env=env)
    assert result.returncode == 1 and "eigmuxd" in result.stderr


@needs("mpirun")
@pytest.mark.skipif(not (BUILD / "examples/kpoints").exists(), reason="built without MPI")
def test_kpoints_on_sixteen_ranks_with_one_daemon(daemon):
    n, points = (256, 256) if daemon.backend == "cuda" else (40, 50)
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "btl", "self,vader"]
    command = [*mpirun, "-n", "16", BUILD / "examples/kpoints", str(n), str(points)]
    title, energies, rate = output(*command, env=daemon.env).splitlines()
    route = daemon.route(n, "complex128")
    assert title == f"atoms {n}, k-points {points}, ranks 16, daemons 1, route {route}"
    c = 2 * np.cos(2 * np.pi * (np.arange(n * points) + 0.5) / (n * points))
    exact = 2 * np.minimum(-2.7 * c / (1 + 0.1 * c), 0).mean()
    assert float(re.search(r"-[\d.]+", energies)[0]) == pytest.approx(exact, abs=1e-11)
    print(rate)
