"""The drop-in in whole programs: linked, preloaded, under LAPACKE and SciPy, and in the daemon.

EIGMUX_TEST_PYTHONS lists further interpreters that have SciPy, separated by colons.
"""

import ctypes.util
import os
import subprocess
import sys

import pytest
from support.daemon import BUILD, ROOT, Daemon
from support.dropin import DROP_IN, jobs_done, summaries

LINKED = BUILD / "tests/lapack_linked"
PYTHONS = [sys.executable, *filter(None, os.environ.get("EIGMUX_TEST_PYTHONS", "").split(":"))]
PENCIL = """
import ctypes, numpy as np
a = np.random.default_rng(0).standard_normal((200, 200))
a += a.T
b = 2 * np.eye(200)
def check(w, x, scale=1):
    assert abs(a @ x - scale * x * w).max() < 1e-11 and abs(x).max() > 0.01
"""


def run(*command, **env):
    env = os.environ | {"EIGMUX_VERBOSE": "1", "OPENBLAS_NUM_THREADS": "1"} | env
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def run_python(source, python=sys.executable, **env):
    """Returns the counts and stderr of a script that succeeds with the drop-in preloaded."""
    env |= {"LD_PRELOAD": str(DROP_IN), "PYTHONPATH": str(ROOT / "tests")}
    result = run(python, "-c", PENCIL + source, **env)
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    return summaries(result.stderr, python)[-1], result.stderr


def test_linked_ahead(hopper):
    before = jobs_done(hopper)
    result = run(LINKED)
    assert (result.returncode, result.stdout) == (0, "")
    assert summaries(result.stderr, LINKED) == [{"solved": 1}, {"solved": 5}]
    assert jobs_done(hopper) - before == 6


def test_linked_ahead_with_no_daemon():
    """LAPACK's dsygv calls dsyev, which is not counted as another call."""
    result = run(LINKED)
    assert (result.returncode, result.stdout) == (0, "")
    assert summaries(result.stderr, LINKED) == [{"solved": 0, "no daemon": k} for k in (1, 5)]
    assert result.stderr.count("no daemon is running") == 1


def test_silent_by_default(hopper):
    result = run(LINKED, EIGMUX_VERBOSE="")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_strict_stops_the_program():
    result = run(LINKED, EIGMUX_STRICT="1")
    assert (result.returncode, result.stdout) == (1, "")
    assert "dsygv_ of order 100 stops the program, as EIGMUX_STRICT asks: no dae" in result.stderr


def test_a_program_without_lapack_is_told_so():
    source = "import ctypes; ctypes.CDLL(None).dsyev_(*[None] * 9)"
    result = run(sys.executable, "-c", source, LD_PRELOAD=str(DROP_IN), LD_BIND_NOW="1")
    assert result.returncode == 127 and "no LAPACK of its own with dsyev_" in result.stderr


def test_a_daemon_that_inherits_it_does_not_call_itself():
    inherited = {"LD_PRELOAD": str(DROP_IN), "EIGMUX_MIN_N": "0", "EIGMUX_STRICT": "1"}
    with Daemon("cpu", env=inherited) as daemon:
        assert daemon.run(LINKED).returncode == 0
        assert jobs_done(daemon) == 6


@pytest.mark.parametrize("python", PYTHONS)
def test_scipy(hopper, python):
    source = """
from scipy.linalg import eigh
for driver in ["ev", "evd", "evr", "evx"]:
    check(*eigh(a, driver=driver))
    check(*eigh(a.astype(complex), driver=driver, lower=False))
for driver in ["gv", "gvd", "gvx"]:
    check(*eigh(a, b, driver=driver), 2)
check(*eigh(a, subset_by_index=[10, 59]))
check(*eigh(a, b, subset_by_value=[-3, 3]), 2)
assert abs(eigh(a[:2, :2], b[:2, :2])[0].sum() - a[:2, :2].trace() / 2) < 1e-14
"""
    assert run_python(source, python)[0] == {"solved": 13, "too small": 1}


def test_lapacke(hopper):
    source = """
lapacke, pointer = ctypes.CDLL("liblapacke.so.3"), np.ctypeslib.as_ctypes
for layout, order in [(101, "C"), (102, "F")]:
    x, factor, w = np.array(a), np.array(b), np.zeros(200)
    arrays = pointer(x), 200, pointer(factor), 200, pointer(w)
    assert lapacke.LAPACKE_dsygvd(layout, 1, ord("V"), ord("U"), 200, *arrays) == 0
    check(w, x if order == "C" else x.T, 2)
"""
    assert run_python(source)[0] == {"solved": 2}


@pytest.mark.skipif(not ctypes.util.find_library("lapack64"), reason="needs liblapack64")
@pytest.mark.parametrize("is_wide_global", [True, False])
def test_64_bit_integers_beside_32_bit_ones(hopper, is_wide_global):
    """The wide dsygvd calls dsyevd by name, and reaches the drop-in as a program would."""
    source = f"""
from scipy.linalg import eigh
from support.dropin import Call
ctypes.CDLL("liblapack.so.3", ctypes.RTLD_{"LOCAL" if is_wide_global else "GLOBAL"})
wide = ctypes.CDLL("liblapack64.so.3", ctypes.RTLD_{"GLOBAL" if is_wide_global else "LOCAL"})
for _ in range(2):
    call = Call("dsygvd", a, b, integer=np.int64).make(wide)
    assert call.info[0] == 0
    check(call.w[:200], call.a[:200], 2)
check(*eigh(a, driver="evd"))
"""
    counts, stderr = run_python(source, EIGMUX_MIN_N="0")
    assert counts == {"solved": 1, "64-bit integers": 2}
    assert stderr.count("not known to have 32 bits") == 1
