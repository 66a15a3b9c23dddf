"""A program on a pseudo-terminal."""

import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import termios


class Terminal:
    """The program gets a process group of its own, as under a shell, so it can be suspended."""

    def __init__(self, command, env, kind="xterm", **options):
        self.keyboard, self.device = pty.openpty()
        self.resize(24, 80)
        self.modes = termios.tcgetattr(self.device)
        self.output = b""
        options = dict.fromkeys(["stdin", "stdout", "stderr"], self.device) | options
        env = env | {"TERM": kind}
        self.child = subprocess.Popen(command, env=env, preexec_fn=self.prepare, **options)

    @staticmethod
    def prepare():
        os.setpgrp()
        for number in signal.SIGINT, signal.SIGHUP, signal.SIGTSTP:
            signal.signal(number, signal.SIG_DFL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.child:
            self.child.kill()
        os.close(self.keyboard)
        os.close(self.device)

    def resize(self, rows, columns):
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def read(self):
        """All of its output so far."""
        while select.select([self.keyboard], [], [], 0)[0]:
            self.output += os.read(self.keyboard, 1 << 16)
        return self.output
