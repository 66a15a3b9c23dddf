"""A real systemd, booted by systemd-nspawn on throw-away overlays of this machine's programs.

It has a network of its own with only a loopback, and sees neither the checkout nor this machine's
own services. `folder` is /mnt in it.
"""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from support.daemon import wait_until
from support.shipping import output

HIERARCHIES = [Path("/sys/fs/cgroup", name) for name in (".", "unified", "systemd")]
BORROWED = ["/usr", "/etc", "/var/lib/dpkg"]
# /var/lib is a place for dpkg's folder. The others hold what would boot beside our units.
EMPTY = ["/var/lib", "/etc/systemd/system", *Path("/usr/lib/systemd/system").glob("*.wants")]


class Container:
    def __init__(self, folder):
        self.folder = folder
        roots = [root for root in HIERARCHIES if (root / "cgroup.procs").exists()]
        self.cgroups = [root / f"eigmux-test-{os.getpid()}" for root in roots]

    def __enter__(self):
        if not self.cgroups or not all(os.access(each.parent, os.W_OK) for each in self.cgroups):
            pytest.skip("needs root, and cgroups that it may write to")
        self.folder.chmod(0o755)
        command = ["systemd-nspawn", "--directory=/", "--volatile=yes", "--private-network"]
        command += ["--register=no", "--keep-unit", "--link-journal=no", "--console=passive"]
        command += ["--machine=eigmux-test", f"--bind={self.folder}:/mnt"]
        command += [f"--overlay={folder}::{folder}" for folder in BORROWED]
        command += [f"--tmpfs={folder}" for folder in EMPTY]
        command += ["--boot", "--", "systemd.unit=systemd-journald.service"]
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, preexec_fn=self.enter_cgroups
            )
        try:
            wait_until(lambda: self.process.poll() is not None or self.has_booted(), 120)
            if self.process.poll() is not None:
                pytest.skip(f"no container starts here: {(self.folder / 'log').read_text()}")
            self.run("rm", "-f", "/usr/sbin/policy-rc.d")
        except BaseException:
            self.__exit__()
            raise
        return self

    def enter_cgroups(self):
        """systemd rearranges the cgroup that it is started in, so it gets its own."""
        for cgroup in self.cgroups:
            cgroup.mkdir()
            (cgroup / "cgroup.procs").write_text("0")

    def first_process(self):
        found = subprocess.run(["pgrep", "-P", str(self.process.pid), "-x", "systemd"], stdout=-1)
        return int(found.stdout or 0)

    def has_booted(self):
        self.pid = self.first_process()
        return (
            self.pid and self.attempt("systemctl", "is-active", "systemd-journald").returncode == 0
        )

    def __exit__(self, failure=None, *_):
        if failure:
            print(self.attempt("journalctl", "--lines=60").stdout)
        if pid := self.first_process():
            os.kill(pid, signal.SIGKILL)
        self.process.wait(60)
        for cgroup in self.cgroups:
            for folder, _, _ in os.walk(cgroup, topdown=False):
                with suppress(OSError):
                    os.rmdir(folder)

    def command(self, *words, user="root"):
        enter = ["nsenter", "--all", f"--target={self.pid}", "env", "-i", "--chdir=/mnt"]
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups"]
        return [*enter, "PATH=/usr/sbin:/usr/bin:/sbin:/bin", *become, *words]

    def run(self, *words, user="root", **options):
        return output(*self.command(*words, user=user), **options)

    def attempt(self, *words, user="root"):
        command = self.command(*words, user=user)
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    def write(self, path, text):
        self.run("install", "-D", "-m644", "/dev/stdin", path, input=text)
