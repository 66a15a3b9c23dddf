"""Fixtures that every test shares, and the closing line of a run."""

import pytest
from support.daemon import BUILD, CHECKED, Daemon, FaultyDaemon, skip_unless_usable


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def backend(request):
    """Runs a test on each back end."""
    skip_unless_usable(request.param)
    return request.param


@pytest.fixture(scope="session")
def daemon(backend):
    """A daemon on each back end that tests share, and so must leave serving."""
    with Daemon(backend) as running:
        yield running


@pytest.fixture(scope="session")
def cpu_daemon():
    """A shared daemon for tests to which the back end makes no difference."""
    with Daemon("cpu") as running:
        yield running


@pytest.fixture(scope="module")
def checked_daemon(backend):
    """Like `daemon`, but under the sanitizers where the back end can be."""
    with Daemon(backend, CHECKED if backend == "cpu" else BUILD) as running:
        yield running


@pytest.fixture
def faulty():
    with FaultyDaemon() as running:
        yield running


def pytest_addoption(parser):
    parser.addoption("--containers", action="store_true", help="also run the tests so marked")


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("containers") and not config.getoption("containers"):
            item.add_marker(pytest.mark.skip("is left to `make check-all`"))


def pytest_configure(config):
    config.addinivalue_line("markers", "containers: builds packages or boots a container")
    config.addinivalue_line("markers", "xdist_group(name): tests that pytest-xdist keeps together")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not config.option.collectonly:
        count = {name: len(reports) for name, reports in reporter.stats.items()}
        failed = count.get("failed", 0) + count.get("error", 0)
        print(
            f"{count.get('passed', 0)} passed, {failed} failed, {count.get('skipped', 0)} skipped"
        )
