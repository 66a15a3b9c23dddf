"""`eigmux top`, as plain text and on a terminal."""

import json
import os
import re
import signal
import subprocess
import sys
import termios
from contextlib import ExitStack, contextmanager

import pytest
from support.command import builds, copy_of_build
from support.daemon import BUILD, ROOT, Daemon, wait_until
from support.terminal import Terminal
from support.wire import Wire, inline

# Takes a name, connects, and solves a problem of order 1 for each line that it reads.
CLIENT = """
import ctypes, os, sys
ctypes.CDLL(None).prctl(15, os.fsencode(sys.argv[2]))
lib = ctypes.CDLL(sys.argv[1])
while True:
    a, b, w = (ctypes.byref(ctypes.c_double(1)) for _ in range(3))
    print(lib.eigmux_dsygvd(None, 1, ord("N"), ord("L"), 1, a, 1, b, 1, w), flush=True)
    if not sys.stdin.readline():
        break
"""


@pytest.fixture(params=builds("bin/eigmux"))
def program(request):
    return request.param / "bin/eigmux"


@contextmanager
def client(daemon, name):
    command = [sys.executable, "-Sc", CLIENT, BUILD / "lib/libeigmux.so", name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=daemon.env, cwd=ROOT, **pipes) as child:
        assert child.stdout.readline() == b"0\n"
        yield child


def frame_of(daemon, program, **options):
    result = daemon.run(program, "top", "--delay=0.02", **options)
    assert (result.returncode, result.stderr) == (0, "")
    assert re.fullmatch(r"([ -~]{0,80}\n)+", result.stdout), result.stdout
    return result.stdout


def row_of(frame, first):
    (row,) = (line.split() for line in frame.splitlines() if line.split()[:1] == [str(first)])
    return row


class Top(Terminal):
    def __init__(self, program, daemon):
        super().__init__([program, "top", "--delay=0.02"], daemon.env)

    def await_frame(self, condition):
        """The lines of the first whole frame from now on whose text meets the condition."""
        self.read()
        self.output, found = b"", []

        def look():
            for frame in self.read().decode().split("\x1b[H")[1:-1]:
                text = re.sub(r"\x1b\[(2K|7m|m|J)|\r", "", frame)
                if condition(text):
                    found.append(text.split("\n"))
            return found

        wait_until(look)
        return found[0]

    def is_taken(self):
        return not termios.tcgetattr(self.device)[3] & (termios.ECHO | termios.ICANON)

    def is_restored(self):
        ending = self.read().endswith(b"\x1b[?7h\x1b[?25h\r\r\n\x1b[?1049l")
        return ending and termios.tcgetattr(self.device) == self.modes


def test_queue_load_and_memory(faulty, program):
    faulty.switch("hold")
    with Wire(faulty.socket) as wire:
        wire.attach(3 << 20)
        for _ in range(5):
            wire.send("solve", **inline(30)[0], device=1)
        wire.call("status")
        faulty.await_solves(1)
        status = wire.call("status")
        frame = frame_of(faulty, program)
    in_hand = [str(status["jobs_running"]), str(5 - status["jobs_running"])]
    assert f"running {in_hand[0]}   queued {in_hand[1]}" in frame and "shared memory 3.00M" in frame
    assert row_of(frame, 0)[-5:] == ["0%", "0/64.0M", "0", "0", "0"]
    assert row_of(frame, 1)[-2:] == in_hand and int(row_of(frame, 1)[-5].rstrip("%")) > 0
    assert row_of(frame, os.getpid())[3:] == ["0", "-", *in_hand, "0", "0", "3.00M"]


def test_rates_are_each_clients_own(cpu_daemon, program):
    with client(cpu_daemon, "idle") as idle, client(cpu_daemon, "busy") as busy:
        command = [program, "top", "--delay=0.02", "--count=100000"]
        with subprocess.Popen(
            command, env=cpu_daemon.env, stdout=subprocess.PIPE, text=True
        ) as top:
            try:
                top.stdout.readline()
                busy.stdin.write(b"\n")
                busy.stdin.flush()
                rows = (line.split() for line in top.stdout if " busy " in line)
                row = next(row for row in rows if row[-3] == "2")
                below = top.stdout.readline().split()
            finally:
                top.kill()
    assert 0 < float(row[3]) < 60 and float(row[4]) > 0 and row[5] in ("us", "ms", "s")
    assert (int(below[0]), below[2], below[3], below[-3]) == (idle.pid, "idle", "0", "1")


def test_a_long_job_comes_first(faulty, program):
    with client(faulty, "idle"), client(faulty, "later") as later, Wire(faulty.socket) as wire:
        faulty.switch("hold")
        wire.send("solve", **inline(200)[0], device=1)
        wait_until(lambda: "of order 200" in faulty.log())
        rows = frame_of(faulty, program).splitlines()[-3:]
    assert [int(row.split()[0]) for row in rows[::2]] == [os.getpid(), later.pid]


def test_names_stay_text(cpu_daemon, program):
    with client(cpu_daemon, b"\x1b[2J%s\n\xc2\x9b\xff\a") as child:
        assert row_of(frame_of(cpu_daemon, program), child.pid)[2] == "?[2J%s?????"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be another user")
def test_other_users_are_only_counted():
    with Daemon("cpu") as daemon, client(daemon, "secret") as child:
        program = copy_of_build(daemon.folder) / "bin/eigmux"
        daemon.folder.chmod(0o755)
        daemon.socket.chmod(0o666)
        frame = frame_of(daemon, program, user=54321)
        assert frame.endswith("MEMORY\nnot shown: 1 connection of other users\n")
        assert row_of(frame_of(daemon, program), child.pid)[1:3] == ["root", "secret"]


def test_no_daemon(cpu_daemon, program):
    result = cpu_daemon.run(program, "top", "--socket", cpu_daemon.folder / "absent")
    assert (result.returncode, result.stdout) == (1, "") and "no daemon" in result.stderr


def test_count(cpu_daemon, program):
    assert cpu_daemon.run(program, "top", "--delay=0.01", "--count=3").stdout.count("eigmuxd") == 3


def test_every_size_fits(faulty, program):
    with ExitStack() as stack:
        for number in range(6):
            stack.enter_context(client(faulty, f"client{number}"))
        terminal = stack.enter_context(Top(program, faulty))
        assert "".join(terminal.await_frame(lambda text: "FAILED" in text)).count("client") == 6
        for rows, columns in (10, 50), (50, 120), (3, 20), (1, 1), (13, 79):
            terminal.resize(rows, columns)
            lines = terminal.await_frame(lambda text: True)
            for _ in range(3):
                lines = terminal.await_frame(lambda text: True)
            assert len(lines) <= rows and max(map(len, lines)) <= columns, lines
            if rows == 10:
                assert lines[-1] == "and 4 more" and "LATENCY" in lines[-4]


@pytest.mark.parametrize("ending", ["q", "SIGINT", "SIGTERM", "SIGHUP", "SIGUSR1"])
def test_terminal_is_restored(cpu_daemon, program, ending):
    with Top(program, cpu_daemon) as terminal:
        terminal.await_frame(lambda text: "q quits" in text)
        assert terminal.is_taken()
        number = getattr(signal, ending, 0)
        terminal.child.send_signal(number) if number else os.write(terminal.keyboard, b"q")
        wait_until(terminal.is_restored)
        assert terminal.child.wait(60) == -number


def test_suspension(cpu_daemon, program):
    with Top(program, cpu_daemon) as terminal:
        for _ in range(2):
            terminal.await_frame(lambda text: "q quits" in text)
            assert terminal.is_taken()
            terminal.child.send_signal(signal.SIGTSTP)
            wait_until(terminal.is_restored)
            assert os.WIFSTOPPED(os.waitpid(terminal.child.pid, os.WUNTRACED)[1])
            terminal.child.send_signal(signal.SIGCONT)


def test_daemon_that_restarts_stops_and_stalls():
    def serving_process(daemon):
        return json.loads(daemon.run("bin/eigmux", "status", "--json").stdout)["pid"]

    with ExitStack() as stack, Daemon("cpu") as outer:
        socket = outer.folder / "watched"
        with Daemon("cpu", socket=socket) as daemon:
            terminal = stack.enter_context(Top(BUILD / "bin/eigmux", daemon))
            terminal.await_frame(lambda text: "restarts 0" in text)
            os.kill(serving_process(daemon), signal.SIGKILL)
            terminal.await_frame(lambda text: "restarts 1" in text)
        _, *reason = terminal.await_frame(lambda text: "no socket" in text and "PID" not in text)
        said = daemon.run("bin/eigmux", "status").stderr
        assert len(reason) > 1 and " ".join(reason).split() == said.split()[1:]
        with Daemon("cpu", socket=socket) as daemon:
            terminal.await_frame(lambda text: "restarts 0" in text)
            pid = serving_process(daemon)
            os.kill(pid, signal.SIGSTOP)
            try:
                wait_until(lambda: b"NO ANSWER" in terminal.read())
                os.write(terminal.keyboard, b"q")
                assert terminal.child.wait(60) == 0
            finally:
                os.kill(pid, signal.SIGCONT)
