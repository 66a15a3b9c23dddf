"""`eigmux solve` shows a long job's progress on a terminal, and nowhere else."""

import re
import signal
import subprocess
from contextlib import ExitStack

import numpy as np
from support.command import hermitian
from support.daemon import CHECKED, FaultyDaemon, wait_until
from support.terminal import Terminal

ERASE = b"\r\x1b[2K"
HELD = rb"eigmux: \d+s  held  \[####      \]  40%"
SUMMARY = rb"eigmux: n = 200, [ -~]+\r?\neigmux: residual [ -~]+\r?\n"


def test_progress(tmp_path):
    """The cases run side by side, since each waits for seconds."""
    np.save(tmp_path / "a.npy", hermitian(200))
    with FaultyDaemon(env={"FAULTY_LANES": "8"}) as daemon, ExitStack() as stack:

        def solve(**options):
            command = [CHECKED / "bin/eigmux", "solve", tmp_path / "a.npy", "--device=0"]
            options = {"stdout": subprocess.PIPE} | options
            return stack.enter_context(Terminal(command, daemon.env, **options))

        daemon.switch("hold")
        dumb, piped = solve(kind="dumb"), solve(stderr=subprocess.PIPE)
        daemon.await_solves(2)
        whole, narrow, interrupted = solve(), solve(), solve()
        narrow.resize(24, 20)
        for terminal in whole, narrow, interrupted:
            wait_until(lambda terminal=terminal: terminal.read().count(b"held") >= 2)
        interrupted.child.send_signal(signal.SIGINT)
        assert interrupted.child.wait(60) == -signal.SIGINT
        wait_until(lambda: interrupted.read().endswith(b"40%" + ERASE))
        daemon.switch("hold", on=False)

        values, log = piped.child.communicate(timeout=60)
        assert re.fullmatch(SUMMARY, log) and len(values.split()) == 200 and not piped.read()
        for terminal in whole, narrow, dumb:
            assert terminal.child.communicate(timeout=60)[0] == values
            wait_until(lambda terminal=terminal: re.search(SUMMARY, terminal.read()))
        assert re.fullmatch(SUMMARY, dumb.output)
        first, *_, shown, last = whole.output.split(ERASE)
        assert not first and re.fullmatch(HELD, shown) and re.fullmatch(SUMMARY, last)
        assert max(map(len, narrow.output.split(ERASE)[:-1])) == 19
