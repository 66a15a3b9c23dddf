"""`make install`, and programs that are built against what it installs."""

import os
import re
import shutil
import subprocess

import pytest
from support.daemon import BUILD, ROOT, Daemon

TOOLS = ["make", "gcc", "gfortran", "pkg-config", "readelf", "nm"]
pytestmark = pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason=f"needs {TOOLS}")

VERSION = re.search(r'EIGMUX_VERSION "(.*)"', (ROOT / "proto/eigmux_types.h").read_text())[1]


def output(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(*variables):
    """Installs the build under test as it is, whatever flags an enclosing make was given."""
    cuda = "auto" if (BUILD / "lib/eigmux/cuda.so").exists() else "no"
    command = ["make", "--old-file=all", "install", f"BUILD={BUILD}", f"CUDA={cuda}", *variables]
    output(*command, cwd=ROOT, env={**os.environ, "MAKEFLAGS": ""})


def flags(prefix, package):
    env = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    return output("pkg-config", "--cflags", "--libs", package, env=env).split()


def dynamic_entries(library, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", output("readelf", "--dynamic", library))


def exports(library):
    return output("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    install(f"PREFIX={folder}")
    return folder


@pytest.fixture(scope="module")
def installed_daemon(prefix):
    with Daemon("cpu", prefix) as daemon:
        yield daemon


def test_destdir_holds_the_whole_tree_and_is_named_nowhere(tmp_path):
    stage = tmp_path / "a stage"
    install("PREFIX=/usr", f"DESTDIR={stage}")
    usr = stage / "usr"
    libraries = ["libeigmux.so", "libeigmux-fortran.so"]
    assert {str(path.relative_to(usr)) for path in stage.rglob("*") if path.is_file()} - {
        "lib/eigmux/cuda.so"
    } == {
        "bin/eigmux",
        "bin/eigmuxd",
        "include/eigmux.h",
        "include/eigmux_types.h",
        "include/eigmux.mod",
        "include/eigmux/eigmux.mod",
        "lib/eigmux/cpu.so",
        "lib/pkgconfig/eigmux.pc",
        "lib/pkgconfig/eigmux-fortran.pc",
        "lib/systemd/system/eigmux.service",
        "lib/systemd/system/eigmux.socket",
        *(f"lib/{name}{suffix}" for name in libraries for suffix in ("", ".0", f".{VERSION}")),
    }
    assert "ExecStart=/usr/bin/eigmuxd" in (usr / "lib/systemd/system/eigmux.service").read_text()
    assert flags(usr, "eigmux-fortran") == ["-I/usr/include/eigmux", "-leigmux-fortran", "-leigmux"]


def test_libeigmux_is_versioned_and_stands_alone(prefix):
    library = prefix / "lib/libeigmux.so"
    assert library.resolve().name == f"libeigmux.so.{VERSION}"
    assert dynamic_entries(library, "SONAME") == ["libeigmux.so.0"]
    declared = re.findall(r"\b(eigmux_\w+)\(", (prefix / "include/eigmux.h").read_text())
    assert set(exports(library)) == set(declared)
    for needed in dynamic_entries(library, "NEEDED"):
        assert re.match(r"libc\.so|ld-linux|libmsgpack-?c\.so", needed)


def test_the_fortran_library_adds_only_the_fortran_runtime(prefix):
    library = prefix / "lib/libeigmux-fortran.so"
    assert dynamic_entries(library, "SONAME") == ["libeigmux-fortran.so.0"]
    assert "eigmux_dsygvd_" in exports(library)
    assert all("eigmux" in symbol for symbol in exports(library))
    for needed in dynamic_entries(library, "NEEDED"):
        assert re.match(r"libc\.so|ld-linux|libeigmux\.so|libgfortran\.so", needed)


@pytest.mark.parametrize(
    ("compiler", "source", "package", "printed"),
    [
        ("gcc", "client/examples/add.c", "eigmux", "1000 of 1000 sums are right"),
        ("gfortran", "fortran/examples/pencil.f90", "eigmux-fortran", "route: lapack"),
    ],
)
def test_a_program_builds_and_runs(installed_daemon, tmp_path, compiler, source, package, printed):
    prefix = installed_daemon.build
    output(compiler, shutil.copy(ROOT / source, tmp_path), *flags(prefix, package), cwd=tmp_path)
    assert printed in output(tmp_path / "a.out", env=installed_daemon.env)
    loaded = output("ldd", tmp_path / "a.out")
    assert f"{prefix}/lib/libeigmux.so.0" in loaded.replace("/../lib", "")


def test_installing_over_a_running_daemon_leaves_it_serving(installed_daemon):
    program = installed_daemon.build / "bin/eigmuxd"
    before = program.stat().st_ino
    install(f"PREFIX={installed_daemon.build}")
    assert program.stat().st_ino != before
    assert installed_daemon.run("bin/eigmux", "status").returncode == 0


def test_a_relative_prefix_is_refused(tmp_path):
    with pytest.raises(AssertionError, match="PREFIX must be an absolute path"):
        install("PREFIX=here", f"DESTDIR={tmp_path}/")
    assert not any(tmp_path.iterdir())
