"""Draws the ratio to cuSOLVER against n: chart.py CHART.svg RESULTS.tsv...

The results are those of `bench --tsv`. It needs Matplotlib.
"""

import csv
import re
import sys

import matplotlib.pyplot as plt

LINES = {
    ("dsygvd", "device"): "double, on the GPU",
    ("dsygvd", "fortran"): "double, Fortran arrays",
    ("zhegvd", "device"): "complex double, on the GPU",
}
ROW = re.compile(r"cuda/(?P<routine>\w+)/(?:drawn-)?(?P<n>\d+)/(?P<comparison>[\w-]+)")


def read_ratios(paths):
    ratios = {line: {} for line in LINES}
    for path in paths:
        with open(path, newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                name = ROW.fullmatch(row["row"])
                line = name and (name["routine"], name["comparison"])
                if line in LINES and row["met"] != "FAILED":
                    ratios[line][int(name["n"])] = float(row["ratio"])
    return ratios


def draw(ratios, path):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "eigmux"})
    figure, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
    for line, label in LINES.items():
        orders = sorted(ratios[line])
        axes.plot(orders, [ratios[line][n] for n in orders], marker=".", label=label)
    axes.axhline(1, color="gray", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:.0f}")
    axes.set(xlabel="n", ylabel="cuSOLVER's time over eigmux's", ylim=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    draw(read_ratios(sys.argv[2:]), sys.argv[1])
