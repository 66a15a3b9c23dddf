"""The C conformance suite on each back end. Every group runs in a process of its own.

Select with -k, as in `-k "cuda and hard"`. EIGMUX_TEST_FORM=reduced suits compute-sanitizer.
With pytest-xdist, `-n 6 --dist loadgroup` runs groups side by side, on each worker's own daemons.
"""

import functools
import os
from contextlib import ExitStack

import pytest
from support import cmocka
from support.daemon import BUILD, MATRICES, ROOT, SANITIZED, Daemon, skip_unless_usable

SOURCES = sorted((ROOT / "tests/system/conformance").glob("*.c"))
CASES = {source.stem: cmocka.cases(source, "CASE") for source in SOURCES}
# The groups in which `auto` has a choice of route, or moves between the two.
AUTO_GROUPS = ["sizes", "batches", "failures", "add", "reports", "jobs"]
SOLVE_GROUPS = ["sizes", "layout", "hard", "graded", "lapack_types", "repeat", "batches"]
SOLVE_GROUPS += ["subsets", "files", "failures"]


def cases_on(backend, groups=CASES):
    """One process runs all of a group's cases, so they must go to one worker."""
    return [
        pytest.param(backend, group, case, marks=pytest.mark.xdist_group(f"{backend}-{group}"))
        for group in groups
        for case in CASES[group]
    ]


def each_of(cases):
    return pytest.mark.parametrize(("option", "group", "case"), cases)


@pytest.fixture(scope="module")
def own_daemon():
    """Starts each daemon at first use. The suite counts its jobs, so must be its only client."""
    with ExitStack() as running:

        @functools.cache
        def start(backend, build=BUILD, route=None):
            skip_unless_usable(backend)
            env = {"EIGMUX_ROUTE": route} if route else None
            return running.enter_context(Daemon(backend, build, env=env))

        yield start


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
        EIGMUX_ROUTE=daemon.env.get("EIGMUX_ROUTE", ""),
    )
    report.check(case)


@each_of(cases_on("cpu") + cases_on("cuda"))
def test_conformance(own_daemon, option, group, case):
    if (option, group) == ("cuda", "endurance") and "PYTEST_XDIST_WORKER" in os.environ:
        pytest.skip("watches the whole GPU's free memory, so run it without -n")
    check(own_daemon(option), group, case, "full")


@each_of(cases_on("auto", AUTO_GROUPS))
def test_auto(own_daemon, option, group, case):
    check(own_daemon(option), group, case, "reduced")


@each_of(cases_on("cusolver", SOLVE_GROUPS))
def test_cusolver(own_daemon, option, group, case):
    check(own_daemon(option), group, case, "light")


@each_of(cases_on("cuda", SOLVE_GROUPS))
def test_twostage(own_daemon, option, group, case):
    """The route of large problems, forced on small ones for its ragged edges."""
    check(own_daemon(option, route="twostage"), group, case, "full")


@each_of(cases_on("cpu"))
def test_sanitized(own_daemon, option, group, case):
    if not (SANITIZED / "tests/conformance").exists():
        pytest.skip("there is no sanitized build")
    check(own_daemon(option, SANITIZED), group, case, "light")
