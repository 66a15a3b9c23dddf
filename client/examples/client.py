"""Solves A x = lambda B x through eigmuxd, with nothing but msgpack. See docs/protocol.md."""

import os
import socket
import sys
from array import array
from typing import Any

import msgpack


def call(daemon: socket.socket, method: str, **parameters: Any) -> Any:  # noqa: ANN401
    daemon.sendall(msgpack.packb([0, 1, method, [parameters]]))
    replies = msgpack.Unpacker()
    while data := daemon.recv(1 << 16):
        replies.feed(data)
        for kind, _, *rest in replies:
            if kind == 1 and rest[0]:
                sys.exit(f"eigmux: {rest[0]['message']}")
            if kind == 1:  # the others are notifications of progress
                return rest[1]
    sys.exit("eigmux: the daemon closed the connection")


folder = os.environ.get("XDG_RUNTIME_DIR") or f"/tmp/eigmux-{os.geteuid()}"
with socket.socket(socket.AF_UNIX) as connection:
    connection.connect(os.environ.get("EIGMUX_SOCKET") or f"{folder}/eigmux.sock")
    a = array("d", [2, -1, 0, -1, 2, -1, 0, -1, 2])  # column by column
    b = array("d", [2, 0, 0, 0, 2, 0, 0, 0, 2])
    result = call(connection, "solve", type="float64", n=3, a=a.tobytes(), b=b.tobytes())
    print("eigenvalues:", *array("d", result["w"]))
    print("first vector:", *array("d", result["vectors"])[:3])
