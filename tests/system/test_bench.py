"""The benchmark's table, filter and exit status, on tiny CPU rows. Never its times."""

import csv
import itertools
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

import pytest
from support.daemon import BUILD

BENCH = BUILD / "bench/bench"
TINY = r"^cpu/.*/(3|8|64x8|1000)/"
TIME = r"[\d.]+ (?:us|ms|s)"
ROW = re.compile(rf"(\S+) +(\S+) +{TIME} +(\S+) +{TIME} +[\d.]+ +- +-")


def bench(*arguments, program=BENCH, env=None):
    command = [program, *arguments]
    return subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)


def listed(*arguments):
    return bench("--list", *arguments).stdout.split()


def bench_with_daemon(folder, script, *arguments):
    """Runs a copy of the program that finds a shell script in the place of eigmuxd."""
    program = Path(shutil.copytree(BENCH.parent, folder / "bench")) / "bench"
    (folder / "lib").symlink_to(BUILD / "lib")
    (folder / "bin").mkdir()
    (folder / "bin/eigmuxd").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "bin/eigmuxd").chmod(0o755)
    return bench(*arguments, program=program)


def test_table_has_each_selected_row_with_its_route(tmp_path):
    run = bench("--quick", "--tsv", tmp_path / "rows.tsv", TINY)
    assert run.returncode == 0, run.stdout + run.stderr
    heading, table, summary = (part.splitlines() for part in run.stdout.split("\n\n"))
    assert [line.split(":")[0] for line in heading] == ["eigmux", "GPU", "CPU", "LAPACK"]
    assert table[1].split() == ["row", "route", "ours", "peer", "time", "ratio", "target", "met"]

    rows = [ROW.fullmatch(line).groups() for line in table[2:]]
    assert [name for name, _, _ in rows] == listed("--quick", TINY)
    assert ("cpu/dsygvd/3/fresh", "lapack", "lapack-fresh") in rows
    assert ("cpu/dsygvd/8/fortran", "lapack", "lapack-one") in rows
    assert ("cpu/dsygvd/8/values", "lapack", "lapack-one") in rows
    assert ("cpu/dsygvd/64x8/batch", "lapack", "lapack-one") in rows
    assert ("cpu/dsygvx/3/subset", "lapack", "lapack-one") in rows
    assert ("cpu/dsyevd/3/drop-in-one", "-", "lapack-one") in rows
    assert ("cpu/iadd/1000/alloc", "add-cpu", "loop") in rows
    assert summary == [f"Rows: {len(rows)}. Failed: 0. Targets met: 0 of 0."]

    with open(tmp_path / "rows.tsv") as file:
        records = list(csv.DictReader(file, delimiter="\t"))
    assert [(record["row"], record["route"], record["peer"]) for record in records] == rows
    for record in records:
        ratio = float(record["peer_median"]) / float(record["ours_median"])
        assert float(record["ratio"]) == pytest.approx(ratio, rel=1e-4)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to be two users")
def test_rows_of_many_processes_have_their_figures(tmp_path):
    run = bench("--tsv", tmp_path / "rows.tsv", "^cpu/.*/(many-lapack|share|busy|p99)$")
    assert run.returncode == 0, run.stdout + run.stderr
    with open(tmp_path / "rows.tsv") as file:
        rows = {row["row"].split("/")[-1]: row for row in csv.DictReader(file, delimiter="\t")}
    assert list(rows) == ["many-lapack", "share", "busy", "p99"]
    assert {row["route"] for row in rows.values()} == {"lapack"}
    shares = [float(rows["share"][side]) for side in ("ours_median", "peer_median")]
    assert sum(shares) == pytest.approx(1, rel=1e-4)


def test_growth_has_each_job_at_two_sizes():
    run = bench(Path(__file__).parents[1] / "bench/growth.py", "cpu", "200", program=sys.executable)
    assert run.returncode == 0, run.stderr
    sizes = [tuple(line.split()[:2]) for line in run.stdout.splitlines()[1:]]
    assert sizes[:4] == [("order", "6"), ("order", "60"), ("batch", "5"), ("batch", "50")]
    assert sizes[4:] == [("add", "100000"), ("add", "1000000")]


def test_filter_selects_by_name():
    every = listed("--seed", "1")
    assert len(set(every)) == len(every)
    pattern = r"^(auto|cuda)/.*/(lone|fresh)$"
    assert listed(pattern) == [name for name in every if re.search(pattern, name)] != []


def test_quick_form_has_every_kind_of_row():
    def kinds(names):
        return {(parts[0], "add" in parts[1], parts[3]) for parts in (n.split("/") for n in names)}

    quick, every = listed("--seed", "1", "--quick"), listed("--seed", "1")
    assert set(quick) < set(every)
    # The one row of this kind takes over a minute.
    assert kinds(every) - kinds(quick) == {("cuda", False, "alone")}


def test_brief_form_has_every_row():
    assert listed("--seed", "1", "--brief") == listed("--seed", "1")


def test_seed_decides_the_drawn_sizes():
    assert listed("--seed", "1", "drawn") == listed("--seed", "1", "drawn")
    assert listed("--seed", "1", "drawn") != listed("--seed", "2", "drawn")


def test_rows_that_cannot_run_are_counted(tmp_path):
    run = bench("xtb_water64_n384", env={**os.environ, "EIGMUX_TEST_MATRICES": str(tmp_path)})
    assert run.returncode == 0, run.stdout + run.stderr
    assert re.search(rf"left out .*: {len(listed('xtb_water64_n384'))}\.", run.stdout)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no-such-row"], "no row matches"),
        (["("], "not a regular expression"),
        (["--seed", "x"], "not a number"),
        (["--tsv", "/"], "cannot write /"),
        (["--slow"], "usage:"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    run = bench(*arguments)
    assert run.returncode == 2 and cause in run.stderr


def test_failed_rows_do_not_stop_the_run_but_fail_it(tmp_path):
    run = bench_with_daemon(tmp_path, "echo out of order; exit 1", TINY)
    assert run.returncode == 1
    assert run.stdout.count("FAILED") == len(listed(TINY))
    assert "out of order" in run.stdout


TYPES = {"dsy", "ssy", "zhe", "che"}
ANY = {"gv", "itype1", "itype2", "itype3", "V", "N", "random", "repeated", "clustered"}
PARTS = {"ev", "index", "value"}
LIBRARY = TYPES | ANY | {"L", "U", "lda", "stored", "fresh"}
FEATURES = {
    "c": LIBRARY | PARTS | {"batch", "add", "alloc", "device", "submit"},
    "fortran": LIBRARY | {"batch", "alloc"},
    "eigh": LIBRARY | PARTS | {"batch", "add", "alloc", "device", "submit"},
    "drop-in": LIBRARY | PARTS,
    "solve-npy": TYPES | ANY | PARTS | {"stored"},
    "solve-mtx": {"dsy", "zhe", "stored"} | ANY | PARTS,
    "inline": TYPES | ANY | PARTS | {"L", "U", "stored", "batch", "add"},
}


def features_of(name):
    _, routine, size, *rest = name.split("/")
    if "add" in routine:
        return {"add"}
    source, options, manner = rest
    found = {routine[:3], routine[3:5], source if source in ANY else "stored", manner}
    found |= {re.sub(r"^(lda|index|value).*", r"\1", option) for option in options.split(",")}
    return found | ({"batch"} if "x" in size else set())


def order_of(name):
    return int(name.split("/")[2].split("x")[-1])


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_sweep_covers_each_feature_of_each_interface_and_all_sizes(seed):
    names = listed("--sweep", "--seed", seed)
    assert len(set(names)) == len(names)
    for interface, wanted in FEATURES.items():
        own = [name for name in names if name.startswith(f"{interface}/")]
        assert wanted <= set().union(*map(features_of, own)), interface

    solves = [name for name in names if not re.search("add|^ladder", name)]
    assert {order_of(name).bit_length() for name in solves} == set(range(1, 15))
    large = [name for name in solves if order_of(name) > 4096]
    assert len(large) <= 8 and sum("/zhe" in name for name in large) <= 1
    assert max(map(order_of, large)) <= 12000
    assert {f"ladder/{kind}gvd/{n}" for kind in TYPES for n in (32, 33, 3072, 3073)} <= set(names)
    assert {f"ladder/dsygvd/{n}/values" for n in (64, 65, 2560, 2561)} <= set(names)


def test_sweep_repeats_a_case_by_its_seed_and_name():
    names = listed("--sweep", "--seed", "1")
    assert names != listed("--sweep", "--seed", "2")
    assert listed("--sweep", "--seed", "1", f"^{names[100]}$") == [names[100]]


def test_sweep_runs_and_its_summary_follows_from_its_rows(tmp_path):
    env = {**os.environ, "PYTHON": sys.executable, "OPENBLAS_NUM_THREADS": "1"}
    env["EIGMUX_TEST_MATRICES"] = str(tmp_path)
    # A part that has each interface, for the sake of time.
    chosen = "^(c|eigh|fortran|drop-in|inline)/[dz]|^solve.*(index|value)|^ladder/z"
    run = bench("--sweep", "--quick", "--seed", "1", "--tsv", tmp_path / "tsv", chosen, env=env)
    assert run.returncode == 0, run.stdout + run.stderr
    with open(tmp_path / "tsv") as file:
        rows = {row["row"]: row for row in csv.DictReader(file, delimiter="\t")}
    assert {name.split("/")[0] for name in rows} == {*FEATURES, "ladder"}

    ratios = {name: float(row["ratio"]) for name, row in rows.items() if row["peer"] != "-"}
    ranked = re.findall(r"^ *\d+\.\d+ [* ] \S+ +(\S+)$", run.stdout, re.MULTILINE)
    assert [ratios[name] for name in ranked] == sorted(ratios.values())

    counted = [
        ratio
        for name, ratio in ratios.items()
        if order_of(name) >= 128 and not re.search("^solve|^inline|add|fresh", name)
    ]

    def figure(pattern):
        return pytest.approx(float(re.search(pattern, run.stdout)[1]), rel=1e-3, abs=1e-3)

    assert min(counted) == figure(r"Worst ratio: ([\d.]+),")
    assert statistics.geometric_mean(counted) == figure(rf"mean: ([\d.]+), of {len(counted)} rows")
    for suffix, title in ("", "complex128"), ("/values", "complex128 values"):
        rungs = [name for name in rows if re.fullmatch(rf"ladder/zhegvd/\d+{suffix}", name)]
        ladder = [float(rows[name]["ours_median"]) for name in rungs]
        worst = max(smaller / larger for smaller, larger in itertools.combinations(ladder, 2))
        assert worst == figure(rf"{title}: n = \d+ takes ([\d.]+) times")
