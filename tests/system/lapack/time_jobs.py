"""Times whole programs on their own LAPACK, or through `eigmux run`.

A job is a folder whose run.sh runs a program on $THREADS threads, and exits with 0 if the result
is right. Its time is that of all of run.sh, and of starting and stopping any private daemon.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path


def time_job(job, launcher, threads):
    env = os.environ | {"THREADS": str(threads), "EIGMUX_STRICT": "1"}
    began = time.monotonic()
    result = subprocess.run([*launcher, job / "run.sh"], env=env, capture_output=True, text=True)
    seconds = time.monotonic() - began
    is_right = result.returncode == 0
    said = result.stdout if is_right else result.stderr + result.stdout
    return seconds, is_right, " ".join(said.split())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eigmux", default="build/bin/eigmux", help="the command")
    parser.add_argument("--threads", type=int, default=1, help="of the program and its BLAS")
    parser.add_argument(
        "way",
        choices=["own", "private", "resident"],
        help="the program's own LAPACK, a private daemon, or the one that is up",
    )
    parser.add_argument("jobs", nargs="+", type=Path)
    given = parser.parse_args()
    launcher = {
        "own": [],
        "private": [given.eigmux, "run", "--private", "--"],
        "resident": [given.eigmux, "run", "--"],
    }[given.way]
    status = [given.eigmux, "status"]
    if given.way == "resident" and subprocess.call(status, stdout=subprocess.DEVNULL) != 0:
        return 1
    all_right = True
    for job in given.jobs:
        seconds, is_right, said = time_job(job.resolve(), launcher, given.threads)
        print(
            f"{job.name:18} {given.way:8} threads={given.threads:<3} {seconds:6.2f} s  {said}",
            flush=True,
        )
        all_right &= is_right
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
