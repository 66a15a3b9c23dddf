"""The sbatch script on a one-node Slurm, in a container whose only network is its loopback.

The node's two GPUs are stand-ins that Slurm hands out, so jobs use the CPU back end.
"""

import re

import pytest
from support.container import Container
from support.daemon import wait_until
from support.shipping import needs, ship

pytestmark = [
    pytest.mark.containers,
    needs("systemd-nspawn", "slurmctld", "slurmd", "sbatch", "munged", "mpifort", "ip"),
]

EXAMPLES = "/mnt/share/doc/eigmux/examples"
CLUSTER = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
StateSaveLocation=/tmp/slurmctld
SlurmdSpoolDir=/tmp/slurmd
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=32 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
"""


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    stage = tmp_path_factory.mktemp("slurm")
    ship("install", "PREFIX=/mnt", f"DESTDIR={stage}")
    with Container(stage / "mnt") as node:
        node.write("/etc/hosts", "127.0.0.1 localhost\n")
        # Slurm's name lookups find nothing where 127.0.0.1 is the only address.
        node.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        node.run("hostname", "localhost")
        node.write("/etc/slurm/slurm.conf", CLUSTER)
        node.write("/etc/slurm/gres.conf", "Name=gpu File=/dev/standin[0-1]\n")
        for k in "01":
            node.run("mknod", f"/dev/standin{k}", "c", "1", "3")
        node.run("useradd", "--user-group", "user")
        node.run("install", "-d", "-ouser", "/mnt/job")
        node.run("install", "-d", "-omunge", "/run/munge", "/var/lib/munge")
        node.run("munged", "--syslog", user="munge")
        for daemon in ["slurmctld", "slurmd"]:
            node.run("systemd-run", f"--unit=test-{daemon}", daemon, "-D")
        flags = ["-I/mnt/include", "-L/mnt/lib", "-leigmux-fortran", "-Wl,-rpath,/mnt/lib"]
        node.run("mpifort", f"{EXAMPLES}/kpoints.f90", *flags, "-o", "job/kpoints")
        wait_until(lambda: "idle" in node.attempt("sinfo").stdout)
        yield node


def submit(node, *arguments, options=()):
    environment = ["env", "PATH=/mnt/bin:/usr/bin", "BACKEND=cpu"]
    sbatch = ["sbatch", "--parsable", "--nodes=1", "--chdir=/mnt/job", *options]
    script = f"{EXAMPLES}/kpoints.sbatch"
    return node.run(*environment, *sbatch, script, *arguments, user="user").strip()


def await_end(node):
    wait_until(lambda: not node.run("squeue", "--noheader"), 120)
    wait_until(lambda: node.attempt("pgrep", "--uid", "user").returncode == 1)


def devices_of_daemons(node):
    """Each supervisor's CUDA_VISIBLE_DEVICES."""
    lines = node.run("ps", "axeww", "-o", "args=").splitlines()
    daemons = [line for line in lines if re.match(r"\S*eigmuxd ", line) and "--serving" not in line]
    return sorted(re.search(r"CUDA_VISIBLE_DEVICES=(\S*)", line)[1] for line in daemons)


def test_sixteen_ranks_share_one_daemon_that_ends_with_them(node):
    job = submit(node, "40", "50")
    await_end(node)
    printed = (node.folder / f"job/slurm-{job}.out").read_text()
    assert "ranks 16, daemons 1" in printed, printed
    assert "JobState=COMPLETED" in node.run("scontrol", "show", "job", job), printed


def test_two_jobs_have_a_daemon_each_until_they_are_canceled(node):
    jobs = [submit(node, "40", "100000000", options=["--ntasks-per-node=2"]) for _ in range(2)]
    wait_until(lambda: devices_of_daemons(node) == ["0", "1"], 60)
    node.run("scancel", jobs[0])
    wait_until(lambda: devices_of_daemons(node) == ["1"], 60)
    node.run("scancel", "--signal=KILL", jobs[1])
    await_end(node)
