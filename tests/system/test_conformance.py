"""The C conformance suite on each back end. Every group runs in a process of its own.

Select with -k, as in `-k "cuda and hard"`. EIGMUX_TEST_FORM=reduced suits compute-sanitizer.
"""

import os

import pytest
from support import cmocka
from support.daemon import MATRICES, ROOT, SANITIZED, Daemon, skip_unless_usable

SOURCES = sorted((ROOT / "tests/system/conformance").glob("*.c"))
CASES = [(source.stem, case) for source in SOURCES for case in cmocka.cases(source, "CASE")]
# The groups in which `auto` has a choice of route, or moves between the two.
AUTO_GROUPS = {"sizes", "batches", "failures", "add", "reports", "jobs"}
SOLVE_GROUPS = {"sizes", "layout", "hard", "repeat", "batches", "files", "failures"}


def check(daemon, group, case, form):
    report = cmocka.run(
        daemon.build / "tests/conformance",
        group,
        EIGMUX_SOCKET=str(daemon.socket),
        EIGMUX_TEST_BACKEND=daemon.backend,
        EIGMUX_TEST_FORM=os.environ.get("EIGMUX_TEST_FORM", form),
        EIGMUX_TEST_MATRICES=str(MATRICES),
        # Most of the checks are too small for more, and several threads make them at once.
        OPENBLAS_NUM_THREADS="1",
    )
    report.check(case)


@pytest.fixture(scope="module")
def own_daemon(backend):
    """The suite counts the daemon's jobs and memory, so it must be the only client."""
    with Daemon(backend) as daemon:
        yield daemon


@pytest.fixture(scope="module")
def auto_daemon():
    skip_unless_usable("auto")
    with Daemon("auto") as daemon:
        yield daemon


@pytest.fixture(scope="module")
def cusolver_daemon():
    skip_unless_usable("cusolver")
    with Daemon("cusolver") as daemon:
        yield daemon


@pytest.fixture(scope="module")
def sanitized_daemon():
    if not (SANITIZED / "tests/conformance").exists():
        pytest.skip("there is no sanitized build")
    with Daemon("cpu", build=SANITIZED) as daemon:
        yield daemon


@pytest.mark.parametrize(("group", "case"), CASES)
def test_conformance(own_daemon, group, case):
    check(own_daemon, group, case, "full")


@pytest.mark.parametrize(("group", "case"), [each for each in CASES if each[0] in AUTO_GROUPS])
def test_auto(auto_daemon, group, case):
    check(auto_daemon, group, case, "reduced")


@pytest.mark.parametrize(("group", "case"), [each for each in CASES if each[0] in SOLVE_GROUPS])
def test_cusolver(cusolver_daemon, group, case):
    check(cusolver_daemon, group, case, "light")


@pytest.mark.parametrize(("group", "case"), CASES)
def test_sanitized(sanitized_daemon, group, case):
    check(sanitized_daemon, group, case, "light")
