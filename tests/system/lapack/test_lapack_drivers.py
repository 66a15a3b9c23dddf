"""LAPACK's own test drivers, on the reference libraries, with every valid call sent.

EIGMUX_TEST_LAPACK names a folder with the drivers, their inputs and those libraries, where
liblapack-test is not installed. Any ?sg_big.in in EIGMUX_TEST_LAPACK_INPUTS is run too.
"""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from support.daemon import SANITIZED, Daemon
from support.dropin import DROP_IN, jobs_done, summaries

SYSTEM = Path("/usr/lib") / (sysconfig.get_config_var("MULTIARCH") or "")
FOLDER = Path(os.environ.get("EIGMUX_TEST_LAPACK", SYSTEM / "lapack")).resolve()
MORE_INPUTS = os.environ.get("EIGMUX_TEST_LAPACK_INPUTS")
# The lines that say "passed the threshold": one, or for sep.in two, for each block size.
RUNS = [(letter, FOLDER / f"{letter}sg.in", 3) for letter in "sdcz"]
RUNS += [(letter, FOLDER / "sep.in", 10) for letter in "sdcz"]
if MORE_INPUTS:
    RUNS += [(path.name[0], path, 1) for path in sorted(Path(MORE_INPUTS).glob("?sg_big.in"))]

pytestmark = pytest.mark.skipif(not (FOLDER / "xeigtstd").exists(), reason="needs liblapack-test")


def check_driver(daemon, letter, inputs, passes, preload):
    driver = FOLDER / f"xeigtst{letter}"
    env = os.environ | {
        "LD_PRELOAD": preload,
        "LD_LIBRARY_PATH": f"{FOLDER}:{SYSTEM / 'blas'}",
        "EIGMUX_SOCKET": str(daemon.socket),
        "ASAN_OPTIONS": "detect_leaks=0",
    }
    env |= {"EIGMUX_MIN_N": "0", "EIGMUX_STRICT": "1", "EIGMUX_VERBOSE": "1"}
    before = jobs_done(daemon)
    with open(inputs) as stdin:
        result = daemon.run(driver, env=env, stdin=stdin, errors="replace", timeout=600)

    # The drivers exit with 0 whatever happens.
    assert result.stdout.count("passed the threshold") == passes, result.stdout + result.stderr
    assert not re.search(r"fail|\*\*\*", result.stdout), result.stdout
    assert ("passed the tests of the error exits" in result.stdout) == (inputs.name == "sep.in")
    (counts,) = summaries(result.stderr, driver)
    assert counts.keys() <= {"solved", "empty", "bad argument"}
    assert ("bad argument" in counts) == (inputs.name == "sep.in")
    assert counts["solved"] == jobs_done(daemon) - before > 1000


@pytest.mark.parametrize(
    ("letter", "inputs", "passes"), RUNS, ids=[f"{run[0]}-{run[1].stem}" for run in RUNS]
)
def test_driver(daemon, letter, inputs, passes):
    check_driver(daemon, letter, inputs, passes, str(DROP_IN))


def test_under_the_sanitizers():
    library = SANITIZED / "lib" / DROP_IN.name
    if not library.exists():
        pytest.skip("there is no sanitized build")
    needed = subprocess.run(["ldd", library], capture_output=True, text=True, check=True).stdout
    runtime = re.search(r"=> (\S*libasan\S*)", needed)[1]
    with Daemon("cpu", SANITIZED) as daemon:
        check_driver(daemon, "c", FOLDER / "sep.in", 10, f"{runtime} {library}")
