"""The eigmux command, with a daemon up."""

import json
import os
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.linalg
from numpy.linalg import norm
from numpy.testing import assert_array_equal
from support.command import (
    assert_close,
    builds,
    definite,
    hermitian,
    needs_matrices,
    refusal_of,
    residual,
    residual_of,
    solve,
    values_of,
)
from support.daemon import CHECKED, MATRICES, Daemon


@pytest.fixture(params=builds("bin/eigmux"))
def eigmux(request, cpu_daemon, tmp_path):
    """Runs the command in a folder that holds a.npy and b.npy."""
    np.save(tmp_path / "a.npy", hermitian(30))
    np.save(tmp_path / "b.npy", definite(30))
    program = request.param / "bin/eigmux"
    return lambda *words, **options: cpu_daemon.run(program, *words, cwd=tmp_path, **options)


@pytest.mark.parametrize("itype", [1, 2, 3])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_solve(daemon, tmp_path, dtype, itype):
    a, b = hermitian(40, dtype), definite(40, dtype)
    result = solve(daemon, tmp_path, a, b, f"--itype={itype}", "--vectors", "x.npy")
    w, x = values_of(result, a.real.dtype), np.load(tmp_path / "x.npy")
    wide = np.complex128
    assert_close(w, scipy.linalg.eigvalsh(a.astype(wide), b.astype(wide), type=itype), dtype)
    assert x.dtype == dtype
    assert re.search(f"n = 40, {dtype}, route {daemon.route(40, dtype)}, time .* ms", result.stderr)
    expected = residual(a, b, w, x, itype)
    assert max(expected, residual_of(result)) < 30 * np.finfo(dtype).eps
    if dtype in ("float32", "complex64"):
        assert residual_of(result) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_values_are_printed_in_full(cpu_daemon, tmp_path, dtype):
    w = np.sort(hermitian(50, dtype)[0])
    assert_array_equal(values_of(solve(cpu_daemon, tmp_path, np.diag(w), None), dtype), w)


@pytest.mark.parametrize(
    ("a_type", "b_type", "common"),
    [("f4", "f8", "float64"), ("c8", "f8", "complex128"), ("f4", "c8", "complex64")],
)
def test_mixed_pairs_are_promoted(cpu_daemon, tmp_path, a_type, b_type, common):
    a, b = hermitian(9, a_type), definite(9, b_type)
    result = solve(cpu_daemon, tmp_path, a, b)
    assert common in result.stderr
    assert_close(values_of(result), scipy.linalg.eigvalsh(a.astype("c16"), b.astype("c16")), common)


@pytest.mark.parametrize(
    ("a_scale", "b_scale", "itype"),
    [(1e300, 1, 1), (1e-300, 1, 1), (1e300, 1e300, 1), (1e-300, 1e-300, 1), (1e300, 1e-300, 2)],
)
@pytest.mark.parametrize(("n", "dtype"), [(20, "f8"), (131, "c16")])
def test_residual_survives_scaling(cpu_daemon, tmp_path, a_scale, b_scale, itype, n, dtype):
    a, b = hermitian(n, dtype), definite(n, dtype)
    result = solve(cpu_daemon, tmp_path, a * a_scale, b * b_scale, f"--itype={itype}")
    scale = a_scale / b_scale if itype == 1 else a_scale * b_scale
    assert_close(values_of(result) / scale, scipy.linalg.eigvalsh(a, b, type=itype))
    assert 0 < residual_of(result) < 30 * np.finfo(float).eps


@pytest.mark.parametrize("n", [0, 1, 3])
def test_zero_matrix(cpu_daemon, tmp_path, n):
    result = solve(cpu_daemon, tmp_path, np.zeros((n, n)), None, "--vectors=x.npy")
    assert_array_equal(values_of(result), np.zeros(n))
    assert residual_of(result) == 0 and np.load(tmp_path / "x.npy").shape == (n, n)


@needs_matrices
@pytest.mark.parametrize(
    "pair",
    [
        ("pyscf_h2o_ccpvdz_n24_A.npy", "pyscf_h2o_ccpvdz_n24_B.npy"),
        ("gpaw_si8_k_n104_A.npy", "gpaw_si8_k_n104_B.npy"),
        ("mtx/lund_a.mtx", "mtx/lund_b.mtx"),
        ("mtx/bcsstk05.mtx", "mtx/bcsstm05.mtx"),
    ],
    ids=lambda pair: pair[0],
)
def test_real_pencils(daemon, pair):
    paths = [MATRICES / name for name in pair]
    a, b = (np.load(p) if p.suffix == ".npy" else scipy.io.mmread(p).toarray() for p in paths)
    result = daemon.run("bin/eigmux", "solve", *paths)
    w = scipy.linalg.eigvalsh(a, b)
    eps = np.finfo(float).eps
    bound = 10 * np.sqrt(len(w)) * eps * (norm(a, 2) + abs(w) * norm(b, 2)) / norm(b, -2)
    assert (abs(values_of(result) - w) <= bound).all()
    assert residual_of(result) < 30 * eps


@needs_matrices
@pytest.mark.parametrize(("pair", "info"), [("01", 52), ("10", 1089)])
def test_real_indefinite_masses(daemon, pair, info):
    a, b = (MATRICES / f"mtx/bcsst{kind}{pair}.mtx" for kind in "km")
    message = refusal_of(daemon.run("bin/eigmux", "solve", a, b))
    assert str(b) in message and "positive definite" in message and f"INFO = {info}" in message


def test_standard_input_and_notes(eigmux):
    result = eigmux("solve", "-", input="%%MatrixMarket matrix array real general\n2 2\n2 1 0 2\n")
    assert_close(values_of(result), np.array([1, 3]))
    assert "only the lower triangle" in result.stderr


def test_standard_input_twice(eigmux):
    assert "only one of A and B" in refusal_of(eigmux("solve", "-", "-", input=""), status=2)


def test_sizes_that_differ(eigmux, tmp_path):
    np.save(tmp_path / "b.npy", np.eye(2))
    assert "a.npy is 30 x 30, and b.npy is 2 x 2" in refusal_of(eigmux("solve", "a.npy", "b.npy"))


def test_device_choice(eigmux):
    assert_close(
        values_of(eigmux("solve", "a.npy", "--device=0")), np.linalg.eigvalsh(hermitian(30))
    )
    assert "no device 7" in refusal_of(eigmux("solve", "a.npy", "--device=7"))


def test_backend_of_a_running_daemon_is_mentioned(eigmux):
    assert "its back end is cpu" in eigmux("solve", "a.npy", "--backend=cuda").stderr


def test_names_are_escaped(eigmux, cpu_daemon):
    result = eigmux("solve", "größe\x1b[2J\n\x9b.mtx", env={**cpu_daemon.env, "LC_ALL": "C.UTF-8"})
    assert r"größe\x1b[2J\x0a\xc2\x9b.mtx: No such file" in refusal_of(result)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_vectors_are_the_same_in_both_formats(eigmux, tmp_path, dtype):
    np.save(tmp_path / "a.npy", hermitian(5, dtype))
    for name in "x.npy", "x.mtx":
        assert eigmux("solve", "a.npy", "--vectors", name).returncode == 0
    assert_array_equal(
        scipy.io.mmread(tmp_path / "x.mtx").astype(dtype), np.load(tmp_path / "x.npy")
    )


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_mtx_gives_back_the_same_bits(tmp_path, dtype):
    """Random bits, and the neighbours of each power of ten and of two."""
    limits = np.finfo(dtype)
    bits = np.random.default_rng(0).integers(0, 256, 800 * 800 * limits.bits // 8, np.uint8)
    entries = np.nan_to_num(bits.view(dtype), posinf=0, neginf=0).reshape(800, 800).copy()
    tens = [float(f"1e{k}") for k in range(-323, 309)]
    powers = np.array([*tens, *np.ldexp(1.0, np.arange(-1074, 1024))])
    powers = powers[powers <= limits.max].astype(dtype)
    edges = np.concatenate(
        [powers, np.nextafter(powers, limits.max), np.nextafter(powers, 0 * powers)]
    )
    entries.T[400:, :400].flat[: len(edges)] = edges
    a = np.triu(entries) + np.triu(entries, 1).T
    np.save(tmp_path / "a.npy", a)
    text = subprocess.check_output([CHECKED / "tests/read_matrix", tmp_path / "a.npy", ".mtx"])
    assert_array_equal(np.array([float(word) for word in text.split()[7:]], dtype), a.ravel())


def test_vectors_follow_a_link_and_keep_the_mode(eigmux, tmp_path):
    target = tmp_path / "old"
    target.touch(0o640)
    (tmp_path / "x.npy").symlink_to("old")
    assert eigmux("solve", "a.npy", "--vectors=x.npy").returncode == 0
    assert np.load(target).shape == (30, 30) and target.stat().st_mode & 0o777 == 0o640


def test_vectors_that_are_symmetric_are_replaced(eigmux, tmp_path):
    np.save(tmp_path / "a.npy", np.diag([1.0, 2]))
    np.save(tmp_path / "x.npy", np.eye(30))
    assert eigmux("solve", "--vectors", "x.npy", "a.npy").returncode == 0
    assert_array_equal(abs(np.load(tmp_path / "x.npy")), np.eye(2))


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


def fill_stdout():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


def break_stdout():
    read_end, write_end = os.pipe()
    os.close(read_end)
    os.dup2(write_end, 1)


@pytest.mark.parametrize(
    ("words", "sabotage", "cause"),
    [
        ("b.npy a.npy --vectors=x.mtx", None, "positive definite"),
        ("b.npy a.npy", None, "B is the second file"),
        ("b.npy a.npy", None, "swap the files"),
        ("--vectors a.npy b.npy", None, "would overwrite the symmetric matrix in a.npy"),
        ("a.npy --vectors b.npy", None, "would overwrite the symmetric matrix in b.npy"),
        ("a.npy absent --vectors=x.mtx", None, "absent: No such file"),
        ("a.npy b.npy --vectors=./b.npy", None, "./b.npy is an input"),
        ("a.npy --vectors=absent/x.npy", None, "cannot write absent/x.npy: No such file"),
        ("a.npy --vectors=x.mtx", limit_file_size, "cannot write x.mtx: File too large"),
        ("a.npy --vectors=x.mtx", fill_stdout, "standard output: No space left"),
        ("a.npy --vectors=x.mtx", break_stdout, "standard output: Broken pipe"),
        ("a.npy --vectors=x.mtx", lambda: os.close(1), "standard output: Bad file descriptor"),
    ],
)
def test_failure_loses_nothing(eigmux, tmp_path, words, sabotage, cause):
    np.save(tmp_path / "a.npy", hermitian(15))
    np.save(tmp_path / "b.npy", definite(15))
    (tmp_path / "x.mtx").write_text("earlier results")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in refusal_of(eigmux("solve", *words.split(), preexec_fn=sabotage))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_vectors_into_a_named_pipe(eigmux, tmp_path):
    os.mkfifo(tmp_path / "x.mtx")
    with open(os.open(tmp_path / "x.mtx", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        assert eigmux("solve", "a.npy", "--vectors=x.mtx").returncode == 0
        assert len(pipe.read().splitlines()) == 2 + 30 * 30


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "a command is needed"),
        ("slove a.npy", 'unknown command "slove"'),
        ("solve", "one or two files"),
        ("solve a.npy b.npy a.npy", "one or two files"),
        ("solve a.npy --fast", "unknown option --fast"),
        ("solve a.npy -xy", "unknown option -x"),
        ("solve a.npy --vectors", "--vectors needs a value"),
        ("solve a.npy --vectors x.txt", ".npy or .mtx"),
        ("solve a.npy b.npy --itype 4", "1, 2 or 3"),
        ("solve a.npy --itype 2", "needs a second matrix"),
        ("solve a.npy --device 1x", "--device needs a number"),
        ("solve a.npy --backend tpu", "auto, cuda, cusolver or cpu"),
        ("solve a.npy --json", "--json is not for solve"),
        ("status now", "takes no argument"),
        ("devices --device 0", "--device is not for devices"),
        ("status --json=yes", "--json takes no value"),
        ("solve a.npy --private --socket=s", "exclude each other"),
        ("solve a.npy --index 0:3", "counted from 1"),
        ("solve a.npy --index 1-3", "needs FIRST:LAST"),
        ("solve a.npy --index 1:2:3", "needs FIRST:LAST"),
        ("solve a.npy --index=", "needs FIRST:LAST"),
        ("solve a.npy --index 1:99999999999999999999", "needs FIRST:LAST"),
        ("solve a.npy --index 3:2", "is empty"),
        ("solve a.npy --value 3", "needs LOW:HIGH"),
        ("solve a.npy --value 0,5:1", "needs LOW:HIGH"),
        ("solve a.npy --value nan:1", "needs LOW:HIGH"),
        ("solve a.npy --value 1:1", "is empty"),
        ("solve a.npy --value :1 --index 1", "exclude each other"),
        ("status --json --prometheus", "exclude each other"),
        ("top --delay 0", "--delay needs seconds"),
        ("top --delay nan", "--delay needs seconds"),
        ("top --count 0", "--count needs a number"),
        ("run", "needs a program"),
        ("run --backend=cpu --", "needs a program"),
        ("run --vectors=x.npy true", "--vectors is not for run"),
    ],
)
def test_usage_errors(eigmux, words, cause):
    assert cause in refusal_of(eigmux(*words.split()), status=2)


def test_help_and_version(eigmux):
    assert eigmux("solve", "--help").stdout.startswith("Usage: eigmux solve")
    version = json.loads(eigmux("status", "--json").stdout)["version"]
    assert eigmux("--version").stdout == f"eigmux {version}\n"


def test_status_counts_jobs_by_route(backend, tmp_path):
    with Daemon(backend) as daemon:
        solve(daemon, tmp_path, hermitian(4), definite(4))
        solve(daemon, tmp_path, hermitian(4), -definite(4))
        status = json.loads(daemon.run("bin/eigmux", "status", "--json").stdout)
        assert (status["backend"], status["jobs_done"], status["jobs_failed"]) == (backend, 2, 1)
        assert status["routes"][daemon.route(4)] == sum(status["routes"].values()) == 2
        assert status["pid"] != daemon.process.pid
        assert Path(f"/proc/{status['pid']}/exe").resolve().name == "eigmuxd"
        text = daemon.run("bin/eigmux", "status").stdout
        assert re.search(f"^jobs_done +2$.*^  {daemon.route(4)} +2$", text, re.M | re.S)


def test_devices(daemon):
    device = json.loads(daemon.run("bin/eigmux", "devices", "--json").stdout)[0]
    assert device["device"] == 0 and device["multiprocessors"] > 0
    assert 0 < device["free_bytes"] <= device["total_bytes"]
    assert device["name"] in daemon.run("bin/eigmux", "devices").stdout
    if daemon.backend == "cuda":
        assert float(device["compute_capability"]) >= 7.5
        assert device["threads_per_block"] == device["max_block"][0] == 1024
        assert device["name"] in subprocess.check_output(["nvidia-smi", "-L"], text=True)


@pytest.mark.parametrize("command", ["status", "devices"])
def test_socket_option(eigmux, cpu_daemon, tmp_path, command):
    nowhere = {**os.environ, "EIGMUX_SOCKET": str(tmp_path / "s")}
    assert eigmux("--socket", cpu_daemon.socket, command, env=nowhere).returncode == 0
    assert "eigmuxd" in refusal_of(eigmux(command, "--socket=s"))
