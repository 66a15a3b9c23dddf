"""What the tests of the eigmux command and of its readers share."""

import os
import re
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm
from support.daemon import BUILD, MATRICES, SANITIZED

needs_matrices = pytest.mark.skipif(not MATRICES.is_dir(), reason="needs the real matrices")


def builds(program):
    """Parameters for the plain and the sanitized build, the second skipped where it is absent."""
    absent = pytest.mark.skipif(not (SANITIZED / program).exists(), reason="no sanitized build")
    return [pytest.param(BUILD, id="plain"), pytest.param(SANITIZED, id="sanitized", marks=absent)]


def hermitian(n, dtype=np.float64, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, n, n))
    a = real + 1j * imaginary if np.dtype(dtype).kind == "c" else real
    return (a + a.conj().T).astype(dtype)


def definite(n, dtype=np.float64, seed=1):
    return (hermitian(n, dtype, seed) + 6 * np.sqrt(n) * np.eye(n)).astype(dtype)


def values_of(result, dtype=np.float64):
    assert result.returncode == 0, result.stderr
    return np.array([float(line) for line in result.stdout.splitlines()], dtype)


def residual_of(result):
    return float(re.search(r"residual (\S+)", result.stderr)[1])


def refusal_of(result, status=1):
    assert result.returncode == status and not result.stdout, result.stderr
    assert all(line.startswith("eigmux: ") for line in result.stderr.splitlines()), result.stderr
    return result.stderr


def solve(daemon, folder, a, b, *options):
    np.save(folder / "a.npy", a)
    if b is not None:
        np.save(folder / "b.npy", b)
        options = ("b.npy", *options)
    return daemon.run("bin/eigmux", "solve", "a.npy", *options, cwd=folder)


def residual(a, b, w, x, itype):
    a, b, x = (m.astype(np.complex128) for m in (a, b, x))
    if itype == 1:
        scale = norm(a, 1) + abs(w).max() * norm(b, 1)
        return norm(a @ x - b @ x * w, 1) / (scale * norm(x, 1))
    product = a @ b if itype == 2 else b @ a
    return norm(product @ x - x * w, 1) / (norm(a, 1) * norm(b, 1) * norm(x, 1))


def assert_close(found, expected, dtype=np.float64):
    """For a well-conditioned B."""
    bound = 10 * np.sqrt(len(expected)) * np.finfo(dtype).eps * abs(expected).max()
    assert abs(found - expected).max() <= bound


def copy_of_build(folder):
    """An installation that a test may damage, and that any user can run. It has no CUDA."""
    for part in "bin", "lib":
        ignored = shutil.ignore_patterns("cuda.so")
        shutil.copytree(BUILD / part, folder / part, symlinks=True, ignore=ignored)
    return folder


class Place:
    """A folder with no daemon's socket in it, and a TMPDIR short enough to be used."""

    def __init__(self, folder, verb):
        self.folder = folder
        self.verb = verb
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        launch = ("SLURM_", "PMI", "EIGMUX_PRIVATE")
        self.env = {name: text for name, text in os.environ.items() if not name.startswith(launch)}
        self.env |= {"EIGMUX_SOCKET": f"{folder}/s", "TMPDIR": str(self.temporary)}

    @contextmanager
    def start(self, *words, build=BUILD, env=None, **options):
        command = [build / "bin/eigmux", self.verb, *words]
        options = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | options
        env = self.env | (env or {})
        with subprocess.Popen(command, cwd=self.folder, env=env, text=True, **options) as child:
            try:
                yield child
            finally:
                child.kill()

    def finish(self, *words, stdin_text=None, **options):
        """The status, stdout and stderr of a command, which must leave nothing behind."""
        with self.start(*words, **options) as child:
            out, err = child.communicate(stdin_text, timeout=120)
        assert self.is_clean(), err
        return child.returncode, out, err

    def is_clean(self):
        return not self.processes() and not any(self.temporary.iterdir())

    def processes(self):
        """Those that inherited this place's environment."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if f"TMPDIR={self.temporary}".encode() in (process / "environ").read_bytes():
                    found.append(process)
        return found
