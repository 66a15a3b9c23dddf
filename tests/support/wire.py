"""A client that speaks docs/protocol.md itself, and the names that eigmux.h gives to statuses."""

import contextlib
import fcntl
import mmap
import os
import re
import socket
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest
import scipy.linalg
from support.daemon import ROOT

_HEADER = (ROOT / "proto/eigmux_types.h").read_text()
E = SimpleNamespace(**{name: int(code) for name, code in re.findall(r"_E(\w+) = (-\d+)", _HEADER)})
ALICE, BOB = 60001, 60002  # users that need not exist


def pencil(n, seed=0):
    """A random A, a well-conditioned B, and their eigenvalues."""
    a, b = np.random.default_rng(seed).uniform(-1, 1, (2, n, n))
    a, b = a + a.T, b + b.T + 2 * n * np.eye(n)
    return a, b, scipy.linalg.eigh(a, b, eigvals_only=True)


def inline(n, seed=0):
    """The parameters of an inline solve, and its eigenvalues."""
    a, b, w = pencil(n, seed)
    return {"n": n, "a": a.tobytes(), "b": b.tobytes()}, w


def assert_values(got, expected):
    got = np.frombuffer(got) if isinstance(got, bytes) else got
    np.testing.assert_allclose(got, expected, rtol=0, atol=1e-13)


def memfd(size, seals=fcntl.F_SEAL_SHRINK):
    fd = os.memfd_create("test", os.MFD_ALLOW_SEALING)
    os.ftruncate(fd, size)
    fcntl.fcntl(fd, fcntl.F_ADD_SEALS, seals)
    return fd


@contextlib.contextmanager
def acting_as(uid, path, mode=0o666):
    """Opens the socket's folder, gives the socket a mode, and is that user during the block."""
    if uid is None:
        yield
        return
    if os.geteuid() != 0:
        pytest.skip("needs root, to connect as another user")
    os.chmod(os.path.dirname(path), 0o755)
    os.chmod(path, mode)
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


def status_of(daemon):
    with Wire(daemon.socket) as wire:
        return wire.call("status")


def assert_solves(wire):
    problem, values = inline(5)
    assert_values(wire.call("solve", **problem)["w"], values)


class Wire:
    def __init__(self, path, uid=None):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        with acting_as(uid, path):
            self.socket.connect(str(path))
        self.unpacker = msgpack.Unpacker(max_buffer_size=1 << 28)
        self.last_id = 0
        self.replies = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def send(self, method, fds=(), **parameters):
        self.last_id += 1
        self.send_bytes(msgpack.packb([0, self.last_id, method, [parameters]]), fds)
        return self.last_id

    def send_bytes(self, data, fds=()):
        if fds:
            socket.send_fds(self.socket, [data], fds)
        else:
            self.socket.sendall(data)

    def notify(self, method, **parameters):
        self.socket.sendall(msgpack.packb([2, method, [parameters]]))

    def receive(self):
        """The next message, or None once the daemon has closed the connection."""
        while (message := next(self.unpacker, None)) is None:
            try:
                data = self.socket.recv(1 << 20)
            except ConnectionResetError:
                return None
            if not data:
                return None
            self.unpacker.feed(data)
        return message

    def reply(self, request):
        """The error and the result of a request."""
        while request not in self.replies:
            message = self.receive()
            assert message, "the daemon closed the connection"
            if message[0] == 1:
                self.replies[message[1]] = message[2:]
        return self.replies.pop(request)

    def result(self, request):
        error, result = self.reply(request)
        assert error is None, error
        return result

    def call(self, method, **parameters):
        return self.result(self.send(method, **parameters))

    def assert_error(self, request, code, words):
        error, result = self.reply(request)
        assert error and result is None, result
        assert error["code"] == code and words in error["message"], error

    def assert_turned_away(self, code, words):
        """Awaits an error that belongs to no request, and then the end."""
        self.assert_error(None, code, words)
        assert self.receive() is None

    def attach(self, size):
        """A new region's handle, and its doubles."""
        fd = memfd(size)
        try:
            return self.call("attach", fds=[fd])["region"], np.frombuffer(mmap.mmap(fd, size))
        finally:
            os.close(fd)
