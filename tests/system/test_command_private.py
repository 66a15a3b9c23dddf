"""With no daemon up, `eigmux solve` starts its own, and leaves nothing behind."""

import shutil
import signal
import socket
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from support.command import Place, builds, hermitian
from support.daemon import BUILD, HAS_GPU, wait_until


class SolvePlace(Place):
    def __init__(self, folder):
        super().__init__(folder, "solve")
        np.save(folder / "a.npy", np.diag([2.0, 1.0]))

    @contextmanager
    def busy(self, n=2500, **options):
        """A command whose daemon has a supervisor and a serving process."""
        np.save(self.folder / "a.npy", hermitian(n))
        with self.start("a.npy", "--backend=cpu", "--vectors=x.npy", **options) as child:
            wait_until(lambda: len(self.processes()) >= 3)
            yield child


@pytest.fixture
def place():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield SolvePlace(Path(folder))


def test_each_backend(place, backend, daemon):
    status, out, err = place.finish("a.npy", "--backend", backend)
    assert (status, out) == (0, "1\n2\n"), err
    assert "starts a private daemon" in err
    assert f"route {daemon.route(2)}" in err


@pytest.mark.parametrize("build", builds("bin/eigmux"))
def test_stale_socket(place, build):
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(place.env["EIGMUX_SOCKET"])
    assert place.finish("a.npy", "--backend=cpu", build=build)[:2] == (0, "1\n2\n")


def test_default_backend_and_a_long_tmpdir(place):
    place.temporary = place.folder / ("long" * 30)
    place.temporary.mkdir()
    place.env["TMPDIR"] = str(place.temporary)
    assert place.finish("a.npy")[:2] == (0, "1\n2\n")


def test_failed_solve(place):
    np.save(place.folder / "b.npy", -np.eye(2))
    status, out, err = place.finish("a.npy", "b.npy", "--backend=cpu")
    assert (status, out) == (1, "") and "INFO = 3" in err


@pytest.mark.parametrize("words", [["absent.npy"], ["--vectors=absent/x.npy"]])
def test_files_are_checked_first(place, words):
    status, _, err = place.finish("a.npy", *words)
    assert status == 1 and "absent" in err and "private" not in err


def test_bad_socket_path_starts_nothing(place):
    status, _, err = place.finish("a.npy", "--socket", "s" * 200)
    assert status == 1 and "too long" in err and "private" not in err


@pytest.mark.skipif(HAS_GPU, reason="needs a machine with no GPU")
@pytest.mark.parametrize("build", builds("bin/eigmux"))
def test_cause_of_a_failed_start_is_shown(place, build):
    status, out, err = place.finish("a.npy", "--backend=cuda", build=build)
    assert (status, out) == (1, "")
    assert "cuda" in err.partition("has ended")[2].lower()


def test_missing_daemon_program(place):
    (place.folder / "bin").mkdir()
    shutil.copy(BUILD / "bin/eigmux", place.folder / "bin")
    (place.folder / "lib").symlink_to(BUILD / "lib")
    status, _, err = place.finish("a.npy", build=place.folder)
    assert status == 1 and "bin/eigmuxd: No such file" in err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_leaves_nothing(place, number):
    with place.busy(preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
        (folder,) = place.temporary.iterdir()
        assert folder.stat().st_mode & 0o777 == 0o700
        child.send_signal(number)
        assert child.wait(60) == -number
    assert not place.processes() and not folder.exists()
    assert sorted(path.name for path in place.folder.iterdir()) == ["a.npy", "tmp"]


def test_signal_removes_a_draft_of_the_vectors(place):
    """The eigenvalues overfill a small pipe, which holds the command with its draft written."""
    np.save(place.folder / "a.npy", hermitian(400))
    with place.start("a.npy", "--backend=cpu", "--vectors=x.npy", pipesize=4096) as child:
        wait_until(lambda: any(place.folder.glob(".eigmux-*")))
        child.terminate()
        assert child.wait(60) == -signal.SIGTERM
    assert sorted(path.name for path in place.folder.iterdir()) == ["a.npy", "tmp"]


def test_ignored_signal_stays_ignored(place):
    with place.busy(1200, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as child:
        child.send_signal(signal.SIGHUP)
        assert len(child.communicate(timeout=120)[0].split()) == 1200


def test_daemon_does_not_outlive_a_killed_command(place):
    with place.busy() as child:
        child.kill()
    wait_until(lambda: not place.processes())
