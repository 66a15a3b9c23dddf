"""`eigmux run`: the program behaves as it does alone, and its daemon is its own job's."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support.command import Place, copy_of_build
from support.daemon import BUILD, HAS_GPU, Daemon, wait_until

EIGMUX = BUILD / "bin/eigmux"
DROP_IN = BUILD / "lib/libeigmux-lapack.so"
CPU = "--backend=cpu"
ECHO_SOCKET = "echo $EIGMUX_SOCKET"
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "8"]

# Prints the number of each signal that it gets, and ends after SIGTERM.
LISTENER = """
import signal
wanted = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1,
          signal.SIGUSR2, signal.SIGALRM, signal.SIGWINCH, signal.SIGRTMIN}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
number = 0
while print(number, flush=True) or number != signal.SIGTERM:
    number = int(signal.sigwait(wanted))
"""


@pytest.fixture
def place():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Place(Path(folder), "run")


@contextmanager
def job(place, *words, **options):
    """A program that runs until its stdin closes, with its pid and its daemon's socket."""
    script = "echo $$ $EIGMUX_SOCKET; exec cat"
    with place.start(CPU, *words, "sh", "-c", script, **options) as child:
        program, child.socket = child.stdout.readline().split()
        child.program = int(program)
        yield child


def end(child):
    child.communicate(timeout=120)
    assert child.returncode == 0


def status_of(socket):
    return json.loads(subprocess.check_output([EIGMUX, "status", "--json", "--socket", socket]))


def environment_of(pid):
    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


def stat_of(pid):
    """State, parent, and so on."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def test_streams_arguments_and_status(place):
    script = 'cat; printf "[%s]" "$@"; echo warning >&2; exit 7'
    words = ["sh", "-c", script, "sh", "--json", "--", "a b", "", "-h"]
    status, out, err = place.finish(CPU, *words, stdin_text="input\n")
    assert (status, out) == (7, "input\n[--json][--][a b][][-h]")
    assert err.splitlines()[1:] == ["warning"] and "starts a private daemon" in err


@pytest.mark.parametrize("shared", [False, True])
def test_program_inherits_what_it_would_alone(place, cpu_daemon, shared):
    def prepare():
        os.close(0)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR2})

    env = {"EIGMUX_SOCKET": str(cpu_daemon.socket)} if shared else {}
    signals = ["grep", "-E", "^(SigBlk|SigIgn|NSpgid|Cpus)", "/proc/self/status"]
    for probe in signals, ["ls", "/proc/self/fd"]:
        alone = subprocess.check_output(probe, text=True, preexec_fn=prepare)
        assert place.finish(CPU, "--", *probe, env=env, preexec_fn=prepare)[:2] == (0, alone)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGSEGV, signal.SIGKILL])
def test_death_by_signal_is_passed_on(place, number):
    script = f"import os, signal; signal.signal(2, signal.SIG_DFL); os.kill(os.getpid(), {number})"
    assert place.finish(CPU, sys.executable, "-Sc", script)[0] == -number


@pytest.mark.parametrize(("program", "status"), [("absent-program", 127), ("./tmp", 126)])
def test_program_that_cannot_run(place, program, status):
    result = place.finish(CPU, program)
    assert result[:2] == (status, "") and f"cannot run {program}" in result[2]
    assert ("not in $PATH" in result[2]) == (status == 127)


def test_program_in_this_folder_needs_its_path(place):
    (place.folder / "my-program").touch(0o755)
    result = place.finish(CPU, "my-program")
    assert result[0] == 127 and "write ./my-program" in result[2]


def test_signals_reach_the_program(place):
    with place.start(CPU, sys.executable, "-Sc", LISTENER) as child:
        assert child.stdout.readline() == "0\n"
        for name in "HUP", "INT", "QUIT", "USR1", "USR2", "ALRM", "WINCH", "RTMIN", "TERM":
            number = getattr(signal, f"SIG{name}")
            child.send_signal(number)
            assert int(child.stdout.readline()) == number
        end(child)
    assert place.is_clean()


def test_terminal_is_the_programs_and_signals_it_once(place):
    """The command is stopped at Ctrl-C, so that a second SIGINT could not merge with the first."""
    keyboard, terminal = pty.openpty()
    script = "import os; assert os.tcgetpgrp(0) == os.getpgrp()\n" + LISTENER
    options = {
        "stdin": terminal,
        "start_new_session": True,
        "preexec_fn": lambda: os.close(os.open(os.ttyname(0), os.O_RDWR)),
    }
    with place.start(CPU, sys.executable, "-Sc", script, **options) as child:
        assert child.stdout.readline() == "0\n"
        child.send_signal(signal.SIGSTOP)
        wait_until(lambda: stat_of(child.pid)[0] == "T")
        os.write(keyboard, b"\x03")
        assert int(child.stdout.readline()) == signal.SIGINT
        child.send_signal(signal.SIGCONT)
        child.send_signal(signal.SIGRTMIN)
        assert int(child.stdout.readline()) == signal.SIGRTMIN
        os.close(keyboard)
        assert int(child.stdout.readline()) == signal.SIGHUP
        child.terminate()
        end(child)
    os.close(terminal)


def test_stop_and_continue(place):
    with job(place, preexec_fn=os.setpgrp) as child:
        for number, stopped in [(signal.SIGTSTP, True), (signal.SIGCONT, False)] * 2:
            child.send_signal(number)
            for pid in child.pid, child.program:
                wait_until(lambda pid=pid, stopped=stopped: (stat_of(pid)[0] == "T") == stopped)
        end(child)


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_sigkill_leaves_nothing(place, kill):
    with job(place, start_new_session=True) as child:
        kill(child.pid, signal.SIGKILL)
        wait_until(place.is_clean)


def test_daemon_dies_with_a_killed_keeper(place):
    with job(place) as child:
        supervisor = stat_of(status_of(child.socket)["pid"])[1]
        os.kill(int(stat_of(supervisor)[1]), signal.SIGKILL)
        wait_until(lambda: len(place.processes()) == 2)
        end(child)


def test_program_outlives_its_daemon(place):
    with job(place) as child:
        os.killpg(os.getpgid(status_of(child.socket)["pid"]), signal.SIGKILL)
        assert "starts a private daemon" in child.stderr.readline()
        assert "has ended (signal 9)" in child.stderr.readline()
        end(child)
    assert place.is_clean()


@pytest.mark.parametrize(
    ("given", "programs", "daemons"),
    [
        ("", f"{DROP_IN}", None),
        ("libm.so.6 libdl.so.2", f"{DROP_IN}:libm.so.6 libdl.so.2", "libm.so.6:libdl.so.2"),
        (f"libm.so.6:{DROP_IN}", f"libm.so.6:{DROP_IN}", "libm.so.6"),
    ],
    ids=["none", "others", "listed"],
)
def test_preload_is_for_the_program_alone(place, given, programs, daemons):
    with job(place, env={"LD_PRELOAD": given}) as child:
        wait_until(lambda: Path(f"/proc/{child.program}/comm").read_text() == "cat\n")
        wait_until(lambda: DROP_IN.name in Path(f"/proc/{child.program}/maps").read_text())
        assert environment_of(child.program)["LD_PRELOAD"] == programs
        assert environment_of(status_of(child.socket)["pid"]).get("LD_PRELOAD") == daemons


def test_installation_that_is_odd_or_incomplete(place):
    build = copy_of_build(place.folder / "my programs")
    status, out, err = place.finish(CPU, "cat", "/proc/self/maps", build=build)
    assert status == 0 and f"{build}/lib/{DROP_IN.name}" in out, err
    (build / "lib" / DROP_IN.name).unlink()
    status, out, err = place.finish(CPU, "echo", "ran", build=build)
    assert (status, out) == (125, "") and f"{DROP_IN.name}: No such file" in err


@pytest.mark.skipif(HAS_GPU, reason="needs a machine with no GPU")
@pytest.mark.parametrize("env", [{}, {"PMIX_NAMESPACE": f"test-{os.getpid()}"}], ids=["", "rank"])
def test_backend_that_cannot_start(place, env):
    status, out, err = place.finish("--backend=cuda", "echo", "ran", env=env)
    assert (status, out) == (125, "") and "cuda" in err.partition("has ended")[2]


def test_unmodified_program_solves_on_the_daemon(place, backend):
    script = f"""
import numpy, scipy.linalg, subprocess
assert abs(scipy.linalg.eigvalsh(numpy.ones((300, 300)) + numpy.eye(300))[-1] - 301) < 1e-10
subprocess.run(["{EIGMUX}", "status", "--json"])
"""
    env = {"EIGMUX_MIN_N": "0", "EIGMUX_STRICT": "1"}
    status, out, err = place.finish("--backend", backend, sys.executable, "-c", script, env=env)
    assert status == 0, err
    assert (json.loads(out)["backend"], json.loads(out)["jobs_done"]) == (backend, 1)


def test_daemon_that_is_up_is_used(place, cpu_daemon):
    (place.folder / "link").symlink_to(cpu_daemon.socket)
    with job(place, "--socket=link", env={"CUDA_VISIBLE_DEVICES": "3"}) as child:
        assert (child.program, child.socket) == (child.pid, str(cpu_daemon.socket))
    with job(place, "--private", env={"EIGMUX_SOCKET": "link"}) as child:
        assert Path(child.socket).parents[1] == place.temporary
        end(child)


def test_visible_devices_rule_out_the_default_daemon(place):
    place.env |= {"EIGMUX_SOCKET": "", "XDG_RUNTIME_DIR": str(place.folder)}
    place.env.pop("CUDA_VISIBLE_DEVICES", None)
    with Daemon("cpu", socket=place.folder / "eigmux.sock") as default:
        out = place.finish(EIGMUX, "status", "--json")[1]
        assert json.loads(out)["epoch"] == status_of(default.socket)["epoch"]
        with job(place, env={"CUDA_VISIBLE_DEVICES": "3"}) as child:
            assert Path(child.socket).parents[1] == place.temporary
            assert environment_of(status_of(child.socket)["pid"])["CUDA_VISIBLE_DEVICES"] == "3"
            end(child)


@pytest.mark.parametrize(
    ("change", "same"),
    [("OTHER=2", True), ("SLURM_JOB_ID=2", False), ("CUDA_VISIBLE_DEVICES=7", False)],
)
def test_inherited_daemon_is_for_the_same_job_only(place, change, same):
    script = f"{ECHO_SOCKET}; {change} '{EIGMUX}' run {CPU} sh -c '{ECHO_SOCKET}'"
    outer, inner = place.finish(CPU, "sh", "-c", script, env={"SLURM_JOB_ID": "1"})[1].split()
    assert (outer == inner) == same


def test_ranks_share_a_daemon_until_the_last_ends(place):
    step = {"SLURM_JOB_ID": f"test-{os.getpid()}", "SLURM_STEP_ID": "0"}
    one_core = {min(os.sched_getaffinity(0))}
    with ExitStack() as stack:

        def rank(*words, change=None, **options):
            return stack.enter_context(job(place, *words, env=step | (change or {}), **options))

        first = rank(preexec_fn=lambda: os.sched_setaffinity(0, one_core))
        second, third = rank(), rank()
        changes = [{"SLURM_JOB_ID": "other"}, {"SLURM_STEP_ID": "1"}, {"CUDA_VISIBLE_DEVICES": "7"}]
        strangers = [rank("--private"), *(rank(change=change) for change in changes)]
        assert first.socket == second.socket == third.socket
        assert len({child.socket for child in [first, *strangers]}) == 5
        daemon = status_of(first.socket)["pid"]
        assert os.sched_getaffinity(daemon) >= os.sched_getaffinity(0)
        first.kill()
        first.communicate(timeout=120)
        end(second)
        assert status_of(third.socket)["pid"] == daemon
        for child in third, *strangers:
            end(child)
    assert place.is_clean()


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs Open MPI")
@pytest.mark.parametrize("outside", [True, False], ids=["run mpirun", "mpirun run"])
def test_mpi_ranks_have_one_daemon(place, outside):
    meet = "touch rank.$$; until [ $(ls rank.* | wc -l) = 8 ]; do sleep 0.05; done"
    rank = ["sh", "-c", f"{meet}; '{EIGMUX}' status --json"]
    run = [EIGMUX, "run", CPU, "--"]
    command = [*run, *MPIRUN, *rank] if outside else [*MPIRUN, *run, *rank]
    out = subprocess.check_output(command, cwd=place.folder, env=place.env, text=True, timeout=120)
    epochs = [json.loads(line)["epoch"] for line in out.splitlines()]
    assert epochs == epochs[:1] * 8 and not place.processes()
