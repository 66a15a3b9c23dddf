"""`seeds.py TARGET FOLDER` writes a fuzz target's first inputs, each of which is valid."""

import io
import itertools
import sys
from pathlib import Path

import msgpack
import numpy as np
import scipy.io
import scipy.sparse

NEXT_CONNECTION = b"\xc1"


def held(offset, kind="region", **more):
    return {kind: 1, "offset": offset, **more}


def request():
    inline = {"n": 2, "a": bytes(32), "b": bytes(32)}
    placed = {"a": held(0, ld=5, stride=32), "b": held(4096, "buffer"), "w": held(8192)}
    calls = [
        ("hello", {"version": 1, "session": bytes(16)}),
        ("status", {}),
        ("clients", {"after": 3}),
        ("attach", {}),
        ("detach", {"region": 1}),
        ("alloc", {"bytes": 64, "device": 0}),
        ("free", {"buffer": 1}),
        ("solve", {**inline, "itype": 2, "jobz": "n", "uplo": "U", "factor": True}),
        ("solve", {**inline, "range": "I", "il": 1, "iu": 2, "vl": 0.0, "vu": 1.0}),
        ("solve", {**placed, "type": "complex64", "n": 4, "count": 3, "deadline": 0.5}),
        ("solve", {**placed, "n": 3, "vectors": held(12288, ld=8), "factor": held(12320, ld=8)}),
        ("add", {"type": "int32", "n": 4, "a": bytes(16), "b": held(0), "c": held(16)}),
        ("copy", {"bytes": 7, "from": held(3, "buffer"), "to": True}),
    ]
    messages = [msgpack.packb([0, k, name, [fields]]) for k, (name, fields) in enumerate(calls)]
    messages.append(msgpack.packb([2, "cancel", [{"id": 1}]]))
    return [b"\0" + message for message in messages] + [b"\7" + b"".join(messages[-3:])]


def connection(*results, epoch=1):
    """What a connection receives: the greeting, and then each result or error in turn."""
    limits = {"order": 100, "region_bytes": 1 << 30, "inline_bytes": 1 << 20, "requests": 1024}
    greeting = {"version": 1, "epoch": epoch, "features": {"batch": True}, "limits": limits}
    messages = [
        [1, k, result, None] if "code" in result else [1, k, None, result]
        for k, result in enumerate([greeting, *results], 1)
    ]
    messages.insert(1, [2, "progress", [{"id": 2, "stage": "queued", "percent": 5}]])
    return b"".join(map(msgpack.packb, messages)) + NEXT_CONNECTION


def reply():
    status = {"version": "0.1.0", "backend": "cpu", "devices": 2, "routes": {"lapack": 3}}
    devices = {"devices": [{"name": "first"}, {"name": "second", "max_grid": [1, 2, 3]}]}
    solved = {"route": "lapack", "w": bytes(16), "vectors": bytes(32), "factor": bytes(32)}
    batch = {"route": "fused", "w": bytes(48), "info": np.int32([0, 3, -1002]).tobytes()}
    refused = {"code": 3, "message": "B is not positive definite", "route": "lapack"}
    scripts = [
        (0, connection(status, devices)),
        (1, connection(solved)),
        (1, connection(refused)),
        (1, connection() + connection(solved, epoch=2)),
        (2, connection({"route": "onchip"}) + connection({"region": 5}, {})),
        (3, connection(batch, batch)),
        (4, connection({"route": "add-cpu", "c": bytes(16)})),
        (5, connection({"buffer": 7}, {}, {"to": bytes(4)}) + connection({})),
        (6, connection({"clients": [{"id": k, "pid": 9} for k in (1, 2, 5)]})),
    ]
    return [bytes([calls]) + script for calls, script in scripts]


def written(write, *arguments, **options):
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


def matrix():
    real = np.array([[2, 1, 0], [1, 3.5e-3, -1], [0, -1, 4e10]])
    hermitian = real + 1j * (np.triu(real, 1) - np.tril(real, -1))
    for a in [real, hermitian, np.int64(real)]:
        forms = [a, scipy.sparse.coo_matrix(a)]
        for form, symmetry in itertools.product(forms, [None, "general"]):
            yield written(scipy.io.mmwrite, form, symmetry=symmetry)
    for a in [real, real.astype(">f4"), np.int16(real > 0), np.asfortranarray(hermitian)]:
        for version in [(1, 0), (2, 0)]:
            yield written(np.lib.format.write_array, a, version)


if __name__ == "__main__":
    target, folder = sys.argv[1], Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate({f.__name__: f for f in (request, reply, matrix)}[target]()):
        (folder / f"seed-{number}").write_bytes(seed)
