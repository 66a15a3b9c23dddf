"""growth.py BACKEND [DIVISOR]: time and memory of each kind of job, at a usual size and ten times
that. Each gets a new daemon. DIVISOR makes the sizes smaller."""

import ctypes
import sys
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from support.daemon import Daemon, memory_of
from support.library import Connection, last_error, lib
from support.wire import status_of

RANDOM = np.random.default_rng(0)
ROW = "{:<8}{:>12}{:>12}{:>12}{:>12}{:>12}{:>12}"


def symmetric(count, n):
    x = RANDOM.random((count, n, n)) - 0.5
    return x + x.transpose(0, 2, 1)


def pencils(count, n):
    """Returns the bytes of its inputs, the call, and the check of its results."""
    a, b = symmetric(count, n), symmetric(count, n) / n + np.eye(n)
    w, x = np.zeros((count, n)), np.zeros_like(a)

    def check():
        mix = RANDOM.random((count, 1, n))
        residual = (mix @ x) @ a - ((mix * w[:, None]) @ x) @ b
        assert x.any() and np.abs(residual).max() < 1e-12 * n

    def call(connection):
        return connection.solve(n, count=count, a=a, b=b, w=w, vectors=x)

    return a.nbytes + b.nbytes, call, check


def vectors(n):
    a, b, c = RANDOM.random(n), RANDOM.random(n), np.zeros(n)
    arrays = [ctypes.c_void_p(each.ctypes.data) for each in (a, b, c)]

    def check():
        assert np.array_equal(c, a + b)

    def call(connection):
        return lib.eigmux_dadd(connection.mux, ctypes.c_size_t(n), *arrays)

    return a.nbytes + b.nbytes, call, check


def measure(backend, input_bytes, call, check):
    """Milliseconds of the best warm call, then MiB of inputs, shared, workspace and private."""
    with Daemon(backend) as daemon, Connection(daemon.socket) as connection:
        pid = status_of(daemon)["pid"]
        idle, seconds = memory_of(pid, "RssAnon"), []
        for _ in range(3):
            start = time.perf_counter()
            assert call(connection) == 0, last_error()
            seconds.append(time.perf_counter() - start)
        status, grown = status_of(daemon), memory_of(pid, "RssAnon") - idle
    check()
    sizes = input_bytes, status["region_bytes"], status["workspace_bytes"], grown
    return [1e3 * min(seconds), *(size / 2**20 for size in sizes)]


def main(backend, divisor=1):
    jobs = {
        "order": (1200, lambda n: pencils(1, n)),
        "batch": (1000, lambda count: pencils(count, 100)),
        "add": (20_000_000, vectors),
    }
    print(ROW.format("job", "size", "ms", "inputs MiB", "shared", "workspace", "private"))
    for name, (usual, make) in jobs.items():
        for size in (usual // int(divisor), 10 * (usual // int(divisor))):
            figures = measure(backend, *make(size))
            print(ROW.format(name, size, *(f"{figure:.1f}" for figure in figures)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
