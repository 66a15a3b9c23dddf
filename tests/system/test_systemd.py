"""The installed units, and the daemon's side of systemd's protocols. See also test_packages.py."""

import re
import socket
import subprocess

import pytest
from support.daemon import BUILD, wait_until
from support.shipping import needs, output, ship
from support.wire import Wire, assert_values, inline

pytestmark = needs("systemd-analyze", "systemd-socket-activate", "make")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    ship("install", f"PREFIX={folder}")
    return folder


@pytest.mark.parametrize("folder", ["lib/systemd/system", "share/systemd/user"])
def test_the_units_are_valid(prefix, folder, tmp_path):
    units = sorted((prefix / folder).iterdir())
    command = ["systemd-analyze", f"--{units[0].parent.name}", "verify", "--man=no", *units]
    env = {"PATH": "/usr/bin", "XDG_RUNTIME_DIR": str(tmp_path)}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0 and "eigmux" not in done.stderr, done.stderr


def test_the_system_service_is_little_exposed(prefix):
    unit = prefix / "lib/systemd/system/eigmux.service"
    report = output("systemd-analyze", "security", "--offline=yes", unit)
    assert float(re.search(r"exposure level for eigmux.service: ([\d.]+)", report)[1]) <= 3.0


def test_socket_activation_and_readiness(tmp_path):
    path = tmp_path / "s"
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(30)
        command = ["systemd-socket-activate", "-l", path, "-E", f"NOTIFY_SOCKET={tmp_path}/notify"]
        command += [BUILD / "bin/eigmuxd", "--backend", "cpu"]
        with open(tmp_path / "log", "w") as log, subprocess.Popen(command, stderr=log) as daemon:
            try:
                wait_until(lambda: "Listening on" in (tmp_path / "log").read_text())
                with Wire(path) as wire:
                    parameters, values = inline(20)
                    assert_values(wire.call("solve", **parameters)["w"], values)
                assert b"READY=1" in manager.recv(1000).split()
            finally:
                daemon.terminate()
    assert daemon.returncode == 0 and path.exists()
