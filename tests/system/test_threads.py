"""The conformance groups that use threads, with daemon and library under ThreadSanitizer."""

import pytest
from support import cmocka
from support.daemon import ROOT, THREADED, Daemon

CASES = [
    (group, case)
    for group in ["concurrency", "jobs"]
    for case in cmocka.cases(ROOT / f"tests/system/conformance/{group}.c", "CASE")
]


@pytest.fixture(scope="module")
def watched_daemon():
    if not THREADED.exists():
        pytest.skip("there is no threaded build")
    with Daemon("cpu", THREADED) as running:
        yield running


@pytest.mark.parametrize(("group", "case"), CASES)
def test_has_no_race(watched_daemon, group, case):
    report = cmocka.run(
        THREADED / "tests/conformance",
        group,
        EIGMUX_SOCKET=str(watched_daemon.socket),
        EIGMUX_TEST_FORM="light",
        OPENBLAS_NUM_THREADS="1",
    )
    report.check(case)
