"""Fixtures for the drop-in. Most tests load a copy of it into this process."""

import pytest
from support.daemon import BUILD, Daemon
from support.dropin import SETTINGS, fresh_drop_in


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, tmp_path):
    for name in SETTINGS:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EIGMUX_SOCKET", str(tmp_path / "socket"))


@pytest.fixture
def drop_in(tmp_path):
    return fresh_drop_in(tmp_path)


@pytest.fixture(scope="session")
def as_gpu():
    """Makes a daemon whose back end, by default the CPU's, poses as a GPU."""

    def make(major=9, inner="lib/eigmux/cpu.so", env=None, **options):
        posing = {"AS_GPU_BACKEND": str(BUILD / inner), "AS_GPU_MAJOR": str(major)}
        return Daemon(str(BUILD / "tests/as_gpu.so"), env=posing | (env or {}), **options)

    return make


@pytest.fixture(scope="session")
def shared_hopper(as_gpu):
    with as_gpu() as running:
        yield running


@pytest.fixture
def hopper(shared_hopper, monkeypatch):
    """A daemon that poses as an H100, which the drop-in finds with its defaults."""
    monkeypatch.setenv("EIGMUX_SOCKET", str(shared_hopper.socket))
    return shared_hopper


@pytest.fixture
def all_sent(daemon, monkeypatch):
    """A daemon on each back end, which gets every valid call."""
    monkeypatch.setenv("EIGMUX_SOCKET", str(daemon.socket))
    monkeypatch.setenv("EIGMUX_MIN_N", "0")
    return daemon
