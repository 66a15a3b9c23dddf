"""`eigmux solve` for a part of the spectrum, and the residual that it reports."""

import subprocess

import numpy as np
import pytest
import scipy.io
import scipy.linalg
from support.command import (
    assert_close,
    definite,
    hermitian,
    refusal_of,
    residual,
    residual_of,
    solve,
    values_of,
)
from support.daemon import CHECKED


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("--index=2:4", [2, 3, 4]),
        ("--index=5", [5]),
        ("--index=:2", [1, 2]),
        ("--index=-2:", [5, 6]),
        ("--index=4:-2", [4, 5]),
        ("--index=:", [1, 2, 3, 4, 5, 6]),
        ("--value=2:4", [3, 4]),
        ("--value=:1.5", [1]),
        ("--value=45d-1:inf", [5, 6]),
        ("--value=-9:-1", []),
    ],
)
def test_choice(cpu_daemon, tmp_path, option, expected):
    a = np.diag([6.0, 1, 5, 2, 4, 3])
    result = solve(cpu_daemon, tmp_path, a, None, *option.split("="), "--vectors=x.npy")
    x = np.load(tmp_path / "x.npy")
    assert list(values_of(result)) == list(np.diag(x.T @ a @ x)) == expected
    assert x.shape == (6, len(expected)) and residual_of(result) == 0
    assert option.startswith("--index") or f"]: {len(expected)}\n" in result.stderr


@pytest.mark.parametrize("text", ["7", "1:7", "-7:", "5:-3", "-9223372036854775808:1"])
def test_index_outside_the_problem(cpu_daemon, tmp_path, text):
    result = solve(cpu_daemon, tmp_path, np.eye(6), None, "--index", text)
    assert "not among the 6 eigenvalues" in refusal_of(result)


@pytest.mark.parametrize("by_value", [False, True])
@pytest.mark.parametrize(("dtype", "itype"), [("f4", 1), ("c8", 2), ("f8", 3), ("c16", 1)])
def test_pencil(daemon, tmp_path, dtype, itype, by_value):
    a, b = hermitian(40, dtype), definite(40, dtype)
    every = scipy.linalg.eigvalsh(a.astype("c16"), b.astype("c16"), type=itype)
    option = f"--value={every[2:4].mean()}:{every[9:11].mean()}" if by_value else "--index=4:10"
    result = solve(daemon, tmp_path, a, b, f"--itype={itype}", option, "--vectors=x.mtx")
    w, x = values_of(result, a.real.dtype), scipy.io.mmread(tmp_path / "x.mtx").astype(dtype)
    assert_close(np.concatenate([every[:3], w, every[10:]]), every, dtype)
    expected = residual(a, b, w, x, itype)
    assert 0 < residual_of(result) < 30 * np.finfo(dtype).eps > expected
    if dtype in ("f4", "c8"):
        assert residual_of(result) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("words", [[], ["--index=:30"], ["--value=:"], ["--vectors=x.npy"]])
def test_no_residual(daemon, tmp_path, words):
    a, b = hermitian(30), definite(30)
    result = solve(daemon, tmp_path, a, b, "--no-residual", *words)
    assert_close(values_of(result), scipy.linalg.eigvalsh(a, b))
    assert "residual" not in result.stderr
    if "--vectors=x.npy" in words:
        x = np.load(tmp_path / "x.npy")
        assert residual(a, b, values_of(result), x, 1) < 30 * np.finfo(float).eps


@pytest.mark.parametrize("dtype", ["f4", "c8"])
def test_probed_residual_is_near_the_exact_one(cpu_daemon, tmp_path, dtype):
    a, b = hermitian(301, dtype), definite(301, dtype)
    result = solve(cpu_daemon, tmp_path, a, b, "--vectors=x.npy")
    exact = residual(a, b, values_of(result, "f4"), np.load(tmp_path / "x.npy"), 1)
    assert 0.5 * exact < residual_of(result) < 1.01 * exact
    assert "probe of all 301" in result.stderr


@pytest.mark.parametrize("itype", [1, 2, 3])
@pytest.mark.parametrize(("kind", "dtype"), [("real", "f8"), ("complex", "c16")])
def test_one_wrong_eigenpair_among_many_is_measured(kind, dtype, itype):
    a, b = hermitian(260, dtype), definite(260, dtype)
    values, vectors = scipy.linalg.eigh(a, b, type=itype)
    for column, flaw in (0, "value"), (101, "entry"), (249, "entry"), (170, "nan"):
        w, x = values[:250].copy(), vectors[:, :250].copy()
        w[column] *= {"value": 1 + 1e-9, "nan": np.nan}.get(flaw, 1)
        x[77, column] += 1e-9 * (flaw == "entry")
        command = [CHECKED / "tests/measure_residual", str(itype), "260", "250", kind]
        raw = b"".join(array.tobytes("F") for array in (a, b, x, w))
        found = float(subprocess.check_output(command, input=raw))
        assert found == pytest.approx(residual(a, b, w, x, itype), rel=1e-3, abs=0, nan_ok=True)
