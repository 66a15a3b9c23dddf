"""Where the programs under test are, and a daemon on a socket of its own."""

import os
import re
import shlex
import shutil
import signal
import socket as sockets
import struct
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = (ROOT / os.environ.get("EIGMUX_TEST_BUILD", "build")).resolve()
SANITIZED = BUILD / "sanitized"
THREADED = BUILD / "threaded"
CHECKED = SANITIZED if SANITIZED.exists() else BUILD
MATRICES = Path(os.environ.get("EIGMUX_TEST_MATRICES", ROOT.parent / "shared/matrices")).resolve()
HAS_GPU = Path("/dev/nvidiactl").exists()


def skip_unless_usable(backend):
    if backend != "cpu" and not HAS_GPU:
        pytest.skip("needs an NVIDIA GPU")
    if backend != "cpu" and not (BUILD / "lib/eigmux/cuda.so").exists():
        pytest.skip("built without CUDA")


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


def memory_of(pid, key="VmRSS"):
    """Bytes, by a key of the process's status in /proc."""
    return 1024 * int(re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


class Daemon:
    """`with Daemon("cpu") as daemon:` serves on daemon.socket, and must end cleanly.

    EIGMUX_TEST_WRAPPER is a command to run it under, such as compute-sanitizer.
    """

    def __init__(self, backend, build=BUILD, socket=None, arguments=(), env=None):
        self.backend = backend
        self.build = build
        self.folder = Path(tempfile.mkdtemp(prefix="eigmux-test-"))
        self.socket = socket or self.folder / "socket"
        self.env = {**os.environ, **(env or {}), "EIGMUX_SOCKET": str(self.socket)}
        self.wrapper = shlex.split(os.environ.get("EIGMUX_TEST_WRAPPER", ""))
        self.command = [*self.wrapper, build / "bin/eigmuxd", "--backend", backend, *arguments]

    def __enter__(self):
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(self.command, env=self.env, stdout=log, stderr=log)
        wait_until(lambda: "ready on" in self.log() or self.process.poll() is not None, 300)
        assert self.process.poll() is None, self.log()
        return self

    def __exit__(self, *_):
        self.terminate()
        try:
            status = self.process.wait(60)
        finally:
            self.process.kill()
            log = self.log()
            shutil.rmtree(self.folder)
        assert status == 0 and "Sanitizer" not in log and "runtime error" not in log, log

    def terminate(self):
        """Signals the supervisor itself, since a wrapper might die instead of passing it on."""
        if not self.wrapper:
            self.process.terminate()
            return
        with sockets.socket(sockets.AF_UNIX) as probe:
            probe.connect(str(self.socket))
            peer = probe.getsockopt(sockets.SOL_SOCKET, sockets.SO_PEERCRED, 12)
        os.kill(struct.unpack("3i", peer)[0], signal.SIGTERM)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def route(self, n, dtype="float64"):
        """The route that should serve a solve on its device."""
        result = self.run("tests/route", self.backend, dtype, str(n))
        assert result.returncode == 0, result.stderr
        return result.stdout.strip()

    def run(self, *command, timeout=120, **options):
        """Runs a client of this daemon. A relative program path is taken from the build."""
        command = [self.build / command[0], *command[1:]]
        options = {"env": self.env, "capture_output": True, "text": True, **options}
        return subprocess.run(command, timeout=timeout, check=False, **options)


class FaultyDaemon(Daemon):
    """A daemon on the back end of tests/system/faulty, which `switch` steers."""

    def __init__(self, **options):
        super().__init__(str(CHECKED / "tests/faulty.so"), CHECKED, **options)
        self.env |= {"FAULTY": str(self.folder), "FAULTY_CPU": str(CHECKED / "lib/eigmux/cpu.so")}

    def __exit__(self, *error):
        self.switch("hold", on=False)
        super().__exit__(*error)

    def switch(self, name, on=True):
        if on:
            (self.folder / name).touch()
        else:
            (self.folder / name).unlink(missing_ok=True)

    def await_solves(self, count):
        wait_until(lambda: self.log().count("faulty: solve") >= count)
