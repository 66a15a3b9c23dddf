"""What the daemon tells of its load, its clients and a job's progress."""

import contextlib
import ctypes as c
import os

import numpy as np
from support.daemon import Daemon, FaultyDaemon, wait_until
from support.library import Client, Connection, lib
from support.wire import E, Wire, assert_solves, inline, pencil


def test_the_load_of_each_device_and_client(faulty):
    problem, _ = inline(5)
    with Wire(faulty.socket) as wire, Wire(faulty.socket) as idle:
        before = wire.call("status")
        assert_solves(wire)
        wire.assert_error(wire.send("solve", n=1, a=np.array(np.nan).tobytes()), E.NONFINITE, "")
        wire.attach(8192)
        wire.call("free", **wire.call("alloc", bytes=7))
        wire.call("alloc", bytes=100)
        faulty.switch("hold")
        for _ in range(5):
            wire.send("solve", **problem, device=1)
        status = wire.call("status")

        ours, other = idle.call("clients")["clients"]
        assert ours.pop("id") < other["id"] and other["jobs_done"] == other["jobs_queued"] == 0
        assert 0 < ours.pop("latency_ns") == status["latency_ns"]
        assert ours == {
            **{"pid": os.getpid(), "uid": os.geteuid(), "connections": 1},
            **{"jobs_done": 2, "jobs_failed": 1, "jobs_running": 2, "jobs_queued": 3},
            **{"region_bytes": 8192, "buffer_bytes": 100},
        }
        faulty.await_solves(4)
        first, later = (idle.call("devices")["devices"] for _ in range(2))
        counts = [(each["jobs_done"], each["jobs_running"], each["jobs_queued"]) for each in first]
        assert counts == [(2, 0, 0), (0, 2, 3)]
        assert 0 < first[0]["busy_ns"] == later[0]["busy_ns"]
        assert 0 < first[1]["busy_ns"] < later[1]["busy_ns"]
        assert before["workspace_bytes"] == 0
        assert wire.call("status")["workspace_bytes"] == 3 * (4 << 20)


def test_the_library_lists_more_clients_than_one_reply_holds(faulty):
    with contextlib.ExitStack() as stack, Connection(faulty.socket) as mux:
        for _ in range(300):
            stack.enter_context(Wire(faulty.socket)).call("hello")
        clients, count = (Client * 201)(), c.c_size_t()

        def ask(room):
            return lib.eigmux_clients(
                mux.mux, clients if room else None, c.c_size_t(room), c.byref(count)
            )

        assert ask(200) == E.INVAL
        clients[0].size = c.sizeof(Client)
        assert (ask(200), count.value) == (0, 301)
        assert [each.id for each in clients] == [*range(1, 201), 0]
        assert (clients[199].pid, clients[199].connections) == (os.getpid(), 1)
        assert (ask(0), count.value) == (0, 301)


def test_a_caller_hears_of_a_solve_s_progress():
    heard = []

    @c.CFUNCTYPE(None, c.c_void_p, c.c_char_p, c.c_int)
    def listen(context, stage, percent):
        heard.append((context, stage, percent))
        faulty.switch("hold", on=stage != b"held")

    a, b, _ = pencil(5)
    with FaultyDaemon(arguments=["--watchdog", "4"]) as faulty, Connection(faulty.socket) as mux:
        faulty.switch("hold")
        watch = {"on_progress": c.cast(listen, c.c_void_p).value, "context": 77}
        assert mux.solve(5, a=a, b=b, w=np.zeros(5), **watch) == 0
    assert (77, b"held", 40) in heard


def test_the_cpu_reports_how_much_of_a_batch_is_done():
    batch = {"n": 30, "count": 500, "jobz": "N", "a": 500 * inline(30)[0]["a"]}
    with Daemon("cpu", arguments=["--watchdog", "4"]) as daemon, Wire(daemon.socket) as wire:
        heard = []

        def solve_and_listen():
            wire.send("solve", **batch)
            while (message := wire.receive())[1] == "progress":
                heard.extend(message[2])
            return any(each.get("stage") == "solving" and each.get("percent") for each in heard)

        wait_until(solve_and_listen)
    assert all(0 <= each.get("percent", 0) < 100 for each in heard)
