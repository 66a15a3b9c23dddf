"""What the tests of installed trees and packages share."""

import json
import os
import re
import shutil
import subprocess

import pytest
from support.daemon import BUILD, ROOT

VERSION = re.search(r'EIGMUX_VERSION "(.*)"', (ROOT / "proto/eigmux_types.h").read_text())[1]
DOWNSTREAM = ROOT / "tests/system/downstream"


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {', '.join(missing)}")


def output(*command, **options):
    options = {"capture_output": True, "text": True, "timeout": 600, **options}
    result = subprocess.run(command, check=False, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*words, cwd=ROOT):
    """Whatever flags an enclosing make was given are left out."""
    return output("make", *words, cwd=cwd, env={**os.environ, "MAKEFLAGS": ""})


def ship(goal, *variables):
    """Installs or packs the build under test as it is."""
    cuda = "auto" if (BUILD / "lib/eigmux/cuda.so").exists() else "no"
    return make("--old-file=all", goal, f"BUILD={BUILD}", f"CUDA={cuda}", *variables)


def check_downstream(run, prefix, source, folder):
    """Builds programs in `folder` against what is installed under `prefix`, and has them solve.
    `source` holds DOWNSTREAM's files, and `run` is `output` for where these and a daemon are."""
    examples = f"{prefix}/share/doc/eigmux/examples"
    run(
        "cmake",
        "-S",
        source,
        "-B",
        folder,
        f"-DCMAKE_PREFIX_PATH={prefix}",
        f"-DEXAMPLES={examples}",
    )
    run("env", "MAKEFLAGS=", "cmake", "--build", folder)
    config = ["env", f"PKG_CONFIG_PATH={prefix}/lib/pkgconfig", "pkg-config", "--cflags", "--libs"]
    for compiler, name, package, printed in [
        ("gcc", "add.c", "eigmux", "1000 of 1000 sums are right"),
        ("gfortran", "pencil.f90", "eigmux-fortran", "eigenvalues:  0.108194  0.500000  1.320377"),
    ]:
        run(compiler, f"{examples}/{name}", *run(*config, package).split(), "-o", f"{folder}/a.out")
        for program in [f"{folder}/a.out", f"{folder}/{name.split('.')[0]}"]:
            assert printed in run(program)
            loaded = re.search(r"libeigmux\.so\.0 => (\S+)", run("ldd", program))[1]
            assert run("realpath", loaded) == f"{prefix}/lib/libeigmux.so.{VERSION}\n"

    def jobs_done():
        return json.loads(run(f"{prefix}/bin/eigmux", "status", "--json"))["jobs_done"]

    flags = run(*config, "eigmux-lapack").split()
    run("gfortran", f"{source}/unmodified.f90", *flags, "-llapack", "-o", f"{folder}/a.out")
    for program in [f"{folder}/a.out", f"{folder}/unmodified"]:
        before = jobs_done()
        assert run("env", "EIGMUX_MIN_N=0", program) == "info 0, largest 300.000000\n"
        assert jobs_done() == before + 1
