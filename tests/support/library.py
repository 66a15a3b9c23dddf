"""libeigmux through ctypes, for tests that must steer the daemon in the middle of a call."""

import ctypes as c

import numpy as np
from support.daemon import BUILD


class Array(c.Structure):
    _fields_ = [("host", c.c_void_p), ("buffer", c.c_void_p)]
    _fields_ += [(name, c.c_int64) for name in ("offset", "ld", "stride")]


class Problem(c.Structure):
    _fields_ = [
        ("size", c.c_size_t),
        *((name, c.c_int) for name in ("type", "itype")),
        *((name, c.c_char) for name in ("jobz", "uplo", "range")),
        ("device", c.c_int),
        *((name, c.c_int64) for name in ("n", "count")),
        *((name, Array) for name in ("a", "b", "w", "vectors", "factor")),
        *((name, c.c_int64) for name in ("il", "iu")),
        *((name, c.c_double) for name in ("vl", "vu", "deadline")),
        *((name, c.c_void_p) for name in ("info", "found", "on_progress", "context")),
    ]


class Client(c.Structure):
    _fields_ = [(name, c.c_int64) for name in ("size", "id", "pid", "uid", "connections")]
    _fields_ += [("counts", c.c_int64 * 7)]


lib = c.CDLL(str(BUILD / "lib/libeigmux.so"))
lib.eigmux_connect.restype = lib.eigmux_alloc.restype = c.c_void_p
lib.eigmux_last_error.restype = c.c_char_p


def last_error():
    return lib.eigmux_last_error().decode()


def shared_copy(array):
    """An eigmux_alloc array with the same contents."""
    memory = (c.c_double * array.size).from_address(lib.eigmux_alloc(c.c_size_t(array.nbytes)))
    copy = np.frombuffer(memory).reshape(array.shape)
    copy[...] = array
    return copy


class Connection:
    def __init__(self, path):
        self.mux = c.c_void_p(lib.eigmux_connect(bytes(path)))
        assert self.mux, last_error()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        if self.mux:
            lib.eigmux_close(self.mux)
        self.mux = None

    def submit(self, n, **fields):
        """Arrays are NumPy's or device buffers. Returns a function that waits."""
        problem = Problem(size=c.sizeof(Problem), n=n)
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                value = Array(host=value.ctypes.data)
            elif isinstance(value, c.c_void_p):
                value = Array(buffer=value)
            setattr(problem, name, value)
        job = c.c_void_p()
        status = lib.eigmux_submit(self.mux, c.byref(problem), c.byref(job))
        return lambda: status or lib.eigmux_wait(job)

    def solve(self, n, **fields):
        return self.submit(n, **fields)()

    def buffer(self, size):
        buffer = c.c_void_p()
        assert lib.eigmux_buffer_alloc(self.mux, c.c_size_t(size), c.byref(buffer)) == 0
        return buffer
