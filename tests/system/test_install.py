"""`make install`, and programs that are built against what it installs."""

import functools
import os
import re
import shutil
from pathlib import Path

import pytest
from support.daemon import ROOT, Daemon
from support.shipping import DOWNSTREAM, VERSION, check_downstream, make, needs, output, ship

pytestmark = needs("make", "gcc", "gfortran", "pkg-config", "readelf", "nm")

COMPLETION = Path("/usr/share/bash-completion/bash_completion")


def install(*variables):
    ship("install", *variables)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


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
    files = files_in(stage)
    assert {
        "usr/bin/eigmux",
        "usr/lib/libeigmux-lapack.so.0",
        "usr/share/doc/eigmux/LICENSE",
    } < files
    for name in files:
        content = (stage / name).read_bytes()
        assert name.startswith("usr/") and bytes(stage) not in content
        assert b"\0" in content or not re.search(rb"@[A-Z]+@", content), name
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


@needs("git", "cmake")
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs the repository")
def test_programs_build_and_solve_once_the_clone_is_gone(tmp_path):
    """This installs the last commit, and not the build under test."""
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    output("git", "clone", "--depth=1", ROOT.as_uri(), clone)
    make("-j2", "install", f"PREFIX={prefix}", "CUDA=no", "CFLAGS=", "FFLAGS=", cwd=clone)
    source = shutil.copytree(DOWNSTREAM, tmp_path / "downstream")
    shutil.rmtree(clone)
    with Daemon("cpu", prefix) as daemon:
        run = functools.partial(output, env=daemon.env, cwd=tmp_path)
        check_downstream(run, prefix, source, tmp_path / "programs")


@needs("fpm")
def test_fpm_builds_the_module_from_its_installed_source(installed_daemon, tmp_path):
    prefix = installed_daemon.build
    (tmp_path / "app").mkdir()
    shutil.copy(prefix / "share/doc/eigmux/examples/pencil.f90", tmp_path / "app/main.f90")
    output("cp", "-RL", prefix / "share/eigmux", tmp_path / "eigmux")
    manifest = 'name = "user"\n[dependencies]\neigmux.path = "eigmux/fortran"\n'
    (tmp_path / "fpm.toml").write_text(manifest)
    env = {**installed_daemon.env, "FPM_LDFLAGS": " ".join(flags(prefix, "eigmux"))}
    assert "route: lapack" in output("fpm", "run", cwd=tmp_path, env=env)


@needs("lowdown", "man")
@pytest.mark.parametrize(
    ("section", "name", "words"),
    [
        ("1", "eigmux", "--vectors FILE"),
        ("8", "eigmuxd", "--devices LIST"),
        ("3", "eigmux", "eigmux_dsygvd"),
        ("3", "eigmux-fortran", "use eigmux"),
        ("7", "eigmux-lapack", "EIGMUX_VERBOSE"),
    ],
)
def test_man_pages(prefix, section, name, words):
    text = output("man", "--manpath", prefix / "share/man", section, name)
    assert re.search(rf"NAME\s+{name} - ", text) and words in text


@pytest.mark.skipif(not COMPLETION.exists(), reason="needs bash-completion")
@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("eigmux s", "solve status"),
        ("eigmux solve --ve", "--vectors"),
        ("eigmux solve --itype ", "1 2 3"),
        ("eigmux solve a", "a.mtx"),
        ("eigmux solve --vectors a", "a.mtx"),
        ("eigmux solve --device ", ""),
        ("eigmux devices --", "--json --socket --help"),
        ("eigmux run --backend cu", "cuda cusolver"),
        ("eigmux run --pri", "--private"),
        ("eigmux run --backend cpu eigmux dev", "devices"),
        ("eigmux run -- eigmux dev", "devices"),
        ("eigmuxd --dev", "--devices"),
        ("eigmuxd --backend cp", "cpu"),
    ],
)
def test_completion(prefix, tmp_path, line, offers):
    (tmp_path / "a.mtx").touch()
    script = """. "$1"; . "$2"; COMP_LINE=$3 COMP_POINT=${#3}; shift 3
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _eigmux; echo "${COMPREPLY[*]}" """
    ours = prefix / "share/bash-completion/completions" / line.split()[0]
    command = ["bash", "-c", script, "-", COMPLETION, ours, line, *line.split(" ")]
    assert output(*command, cwd=tmp_path, env={"PATH": f"{prefix}/bin:/usr/bin"}) == offers + "\n"


def test_installing_over_a_running_daemon_leaves_it_serving(installed_daemon):
    program = installed_daemon.build / "bin/eigmuxd"
    before = program.stat().st_ino
    install(f"PREFIX={installed_daemon.build}")
    assert program.stat().st_ino != before
    assert installed_daemon.run("bin/eigmux", "status").returncode == 0


def test_uninstall_removes_our_files_and_no_others(tmp_path):
    install(f"PREFIX={tmp_path}")
    (tmp_path / "lib/eigmux/cuda.so").touch()
    others = {"bin/other", "share/eigmux/notes"}
    for name in others:
        (tmp_path / name).touch()
    make("uninstall", f"PREFIX={tmp_path}", f"BUILD={tmp_path}/unbuilt", "CUDA=no", "LOWDOWN=")
    assert files_in(tmp_path) == others
    assert list(tmp_path.rglob("*eigmux*")) == [tmp_path / "share/eigmux"]


@pytest.mark.parametrize("goal", ["install", "uninstall"])
@pytest.mark.parametrize("prefix", ["here", "~/.local", "/a b", "/a:b", "/a&b", "/it's", ""])
def test_a_prefix_that_would_not_work_is_refused(tmp_path, goal, prefix):
    with pytest.raises(AssertionError, match="PREFIX must be an absolute path"):
        ship(goal, f"PREFIX={prefix}", f"DESTDIR={tmp_path}/")
    assert not any(tmp_path.iterdir())
