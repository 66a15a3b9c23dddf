"""The Fortran module, by the programs in fortran/. Accuracy is left to the conformance suite."""

import re

import pytest
from support.daemon import BUILD, ROOT, SANITIZED, Daemon, FaultyDaemon, skip_unless_usable
from support.wire import Wire

PROGRAMS = ["adds", "copies", "device_buffers", "old_style", "refusals", "sections", "types"]
PROGRAMS += ["subsets"]


@pytest.fixture(params=["cpu", "cpu-sanitized", "cuda"], scope="module")
def served(request):
    """A daemon on each back end, whose build also supplies the programs."""
    backend, _, sanitized = request.param.partition("-")
    skip_unless_usable(backend)
    if sanitized and not SANITIZED.exists():
        pytest.skip("needs the sanitized build")
    with Daemon(backend, SANITIZED if sanitized else BUILD) as daemon:
        yield daemon


def assert_passes(result):
    assert result.returncode == 0, result.stderr
    assert re.fullmatch(r"[1-9]\d* checks passed\n", result.stdout)


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(served, name):
    assert_passes(served.run(f"tests/fortran_{name}"))


def test_explicit_connection(served, tmp_path):
    route = served.route(12)
    env = {**served.env, "EIGMUX_SOCKET": str(tmp_path / "absent")}
    with Wire(served.socket) as one, Wire(served.socket) as other:
        one.call("hello")
        other.call("hello")
        assert_passes(
            served.run("tests/fortran_service", served.socket, served.backend, route, env=env)
        )


def test_progress():
    with FaultyDaemon(arguments=["--watchdog", "4"]) as faulty:
        assert_passes(faulty.run("tests/fortran_progress", faulty.folder / "hold"))


@pytest.mark.parametrize(
    ("mistake", "sentence"),
    [
        ("shape", "w is real(real64) with shape [2], but must be real(real64) with shape [3]"),
        ("indefinite", "B is not positive definite"),
    ],
)
def test_a_failure_without_stat_stops_the_program(cpu_daemon, mistake, sentence):
    result = cpu_daemon.run("tests/fortran_refusals", mistake)
    assert result.returncode == 1 and result.stdout == ""
    assert f"ERROR STOP eigmux: {sentence}" in result.stderr


def test_types_are_laid_out_as_in_c(cpu_daemon):
    assert_passes(cpu_daemon.run("tests/fortran_layouts"))


def test_constants_are_those_of_the_c_header():
    def constants(*paths):
        text = "".join((ROOT / path).read_text() for path in paths)
        return dict(re.findall(r'(EIGMUX_\w+) (?:= )?(-?\d+|".*")', text))

    in_c = constants("client/eigmux.h", "proto/eigmux_types.h")
    assert {"EIGMUX_VERSION", "EIGMUX_ENODAEMON", "EIGMUX_ANY_DEVICE"} <= in_c.keys()
    assert constants("fortran/eigmux_constants.f90") == in_c
