"""`make deb`, and the packages installed on a machine that runs a real systemd."""

import json
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from support.container import Container
from support.daemon import HAS_GPU, wait_until
from support.shipping import DOWNSTREAM, VERSION, check_downstream, needs, output, ship

pytestmark = [pytest.mark.containers, needs("dh", "lowdown"), pytest.mark.xdist_group("packages")]

PACKAGES = ["eigmux", "libeigmux-dev", "libeigmux-fortran0", "libeigmux-lapack0", "libeigmux0"]
DROP_IN = "/etc/systemd/system/eigmux.service.d/test.conf"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    ship("deb", f"DEB={folder}", "CUDA=no")
    shutil.copytree(DOWNSTREAM, folder / "downstream")
    return folder


def install(machine):
    machine.run("dpkg", "--install", *(deb.name for deb in machine.folder.glob("*.deb")))


@pytest.fixture(scope="module")
def machine(folder):
    with Container(folder) as machine:
        if HAS_GPU:  # which the container sees on the bus, but may not open
            unit = "[Service]\nEnvironment=EIGMUXD_OPTIONS=--backend=cpu\n"
            machine.write(DROP_IN.replace("test", "cpu"), unit)
        install(machine)
        machine.run("useradd", "--user-group", "--groups", "eigmux", "member")
        machine.run("useradd", "--user-group", "outsider")
        machine.run("gcc", "downstream/steady.c", "-leigmux", "-o", "/usr/bin/steady")
        yield machine


def service(machine, name):
    return machine.run("systemctl", "show", "--value", f"--property={name}", "eigmux").strip()


def status(machine, user="member"):
    return json.loads(machine.run("eigmux", "status", "--json", user=user))


def journal(machine, *options):
    machine.run("journalctl", "--sync")
    return machine.run("journalctl", "--unit=eigmux", "--output=cat", *options)


@contextmanager
def configured(machine, settings="", unit=""):
    """Leaves the service stopped with these additions, and afterwards running without them."""
    original = machine.run("cat", "/etc/default/eigmux")

    def apply(settings, unit):
        machine.run("systemctl", "stop", "eigmux.service")
        machine.write("/etc/default/eigmux", original + settings)
        machine.write(DROP_IN, f"[Service]\n{unit}\n")
        machine.run("systemctl", "daemon-reload")

    apply(settings, unit)
    try:
        yield
    finally:
        apply("", "")
        machine.run("systemctl", "start", "eigmux.service")


@contextmanager
def steady_client(machine):
    """Yields a function that waits until a new daemon has answered. No call may fail."""
    command = machine.command("timeout", "120", "steady", user="member")
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-2, text=True) as client:

        def await_new_daemon():
            assert client.stdout.readline() == "a new daemon\n"

        await_new_daemon()
        yield await_new_daemon
        assert client.communicate()[0] == "" and client.returncode == 0


@needs("lintian")
def test_lintian_finds_no_error(folder):
    debs = sorted(folder.glob("*.deb"))
    assert [deb.name.split("_")[:2] for deb in debs] == [[name, VERSION] for name in PACKAGES]
    output("lintian", "--fail-on=error", *debs)


@needs("systemd-nspawn")
class TestInstalled:
    def test_the_service_is_warm_and_confined(self, machine):
        assert service(machine, "ActiveState") == "active"
        assert "ready on /run/eigmux.sock" in journal(machine)
        assert machine.run("stat", "-c", "%a %G", "/run/eigmux.sock") == "660 eigmux\n"
        pid = str(status(machine)["pid"])
        assert machine.run("ps", "-o", "user=", pid) == "eigmux\n"
        report = machine.run("cat", f"/proc/{pid}/status")
        assert "NoNewPrivs:\t1" in report and f"CapBnd:\t{0:016}" in report

    def test_a_user_outside_the_group_is_told_its_name(self, machine):
        done = machine.attempt("eigmux", "status", user="outsider")
        assert done.returncode == 1 and "group eigmux" in done.stderr

    @needs("cmake")
    def test_programs_build_and_solve(self, machine):
        def run(*command):
            return machine.run(*command, user="member")

        check_downstream(run, "/usr", "/mnt/downstream", "/tmp/programs")

    @pytest.mark.parametrize(
        "trigger",
        [("systemctl", "start", "multi-user.target"), ("eigmux", "status")],
        ids=["boot", "client"],
    )
    def test_it_is_started_by(self, machine, trigger):
        machine.run("systemctl", "stop", "eigmux.service")
        assert service(machine, "ActiveState") == "inactive"
        machine.run(*trigger)
        wait_until(lambda: service(machine, "ActiveState") == "active")

    def test_restarts_and_upgrades_cost_a_client_only_time(self, machine):
        with steady_client(machine) as await_new_daemon:
            for _ in range(7):  # systemd's default gives up after five
                machine.run("systemctl", "restart", "eigmux.service")
                await_new_daemon()
            install(machine)
            await_new_daemon()

    @pytest.mark.skipif(HAS_GPU, reason="stands in for a GPU")
    def test_an_unusable_gpu_is_retried_and_never_replaced_by_the_cpu(self, machine):
        with configured(machine, unit="RestartSec=0"):
            machine.run("touch", "/dev/nvidiactl")
            try:
                served = journal(machine).count("ready on")
                assert machine.attempt("systemctl", "start", "eigmux.service").returncode != 0
                wait_until(lambda: int(service(machine, "NRestarts")) > 6)
                assert journal(machine).count("ready on") == served
            finally:
                machine.run("rm", "/dev/nvidiactl")
            wait_until(lambda: service(machine, "ActiveState") == "active")

    def test_settings_are_read_and_a_wrong_one_is_not_retried(self, machine):
        with configured(machine, settings='EIGMUXD_OPTIONS="--backend cpu --mistake"\n'):
            assert machine.attempt("systemctl", "start", "eigmux.service").returncode != 0
            assert service(machine, "ActiveState") == "failed"
            assert 'unknown option "--mistake"' in journal(machine)

    def test_a_user_s_own_units(self, machine):
        def run(*command):
            places = ["XDG_RUNTIME_DIR=/run/outsider", "XDG_CONFIG_HOME=/run/outsider/config"]
            return machine.run("env", *places, *command, user="outsider")

        machine.run(
            *("systemd-run", "--uid=outsider", "--service-type=notify", "-pDelegate=yes"),
            *("-pRuntimeDirectory=outsider", "-EXDG_RUNTIME_DIR=/run/outsider"),
            *("-EXDG_CONFIG_HOME=/run/outsider/config", "/usr/lib/systemd/systemd", "--user"),
        )
        assert (
            run("systemctl", "--user", "show", "-PUnitFileState", "eigmux.socket") == "disabled\n"
        )
        run("mkdir", "-p", "/run/outsider/config")
        machine.write("/run/outsider/config/eigmux.env", "EIGMUXD_OPTIONS=--backend=cpu\n")
        run("systemctl", "--user", "enable", "--now", "eigmux.socket")
        pid = json.loads(run("eigmux", "status", "--json"))["pid"]
        user, *command = machine.run("ps", "-o", "user=,args=", str(pid)).split()
        assert user == "outsider" and "--backend=cpu" in command

    def test_purging_stops_and_removes_it(self, machine):
        machine.run("dpkg", "--purge", *PACKAGES)
        try:
            assert machine.attempt("pgrep", "--uid", "eigmux").returncode == 1
            assert "eigmux.sock" not in machine.run("cat", "/proc/net/unix").replace(
                "outsider/eigmux", ""
            )
            places = [
                "/usr/bin",
                "/usr/include",
                "/etc/default",
                "/etc/systemd",
                "/usr/lib/systemd",
            ]
            assert machine.run("find", *places, "-name", "eigmux*", "!", "-name", "*.d") == ""
        finally:
            install(machine)
