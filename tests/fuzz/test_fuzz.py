"""Each libFuzzer target, briefly. `make fuzz` runs them for longer."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.daemon import BUILD

RUNS = {"request": 30_000, "reply": 10_000, "matrix": 30_000}


@pytest.mark.parametrize("target", RUNS)
def test_finds_nothing(target, tmp_path):
    program = BUILD / f"fuzz/fuzz-{target}"
    if not program.exists():
        pytest.skip("needs clang and its libFuzzer")
    seeds = Path(__file__).with_name("seeds.py")
    subprocess.run([sys.executable, seeds, target, tmp_path / "corpus"], check=True)
    command = [program, "-seed=1", f"-runs={RUNS[target]}", "-timeout=30", "corpus"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0 and f"Done {RUNS[target]} runs" in run.stderr, run.stderr[-6000:]
