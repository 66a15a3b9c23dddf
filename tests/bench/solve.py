"""The peer of `eigmux solve`, with its arguments: solve.py [OPTION VALUE]... A [B]

`--take subset` asks LAPACK for the range alone, and `--take whole` cuts it from the whole spectrum.
It imports only what it needs and checks nothing, since the whole process is timed.
"""

import sys

import numpy as np
from scipy.linalg import eigh


def read(path):
    if path.endswith(".npy"):
        return np.load(path)
    from scipy.io import mmread

    matrix = mmread(path)
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def subset_of(options):
    if "--index" in options:
        return {"subset_by_index": [int(k) - 1 for k in options["--index"].split(":")]}
    if "--value" in options:
        return {"subset_by_value": [float(x) for x in options["--value"].split(":")]}
    return {}


def cut(values, subset_by_index=None, subset_by_value=None):
    if subset_by_index:
        return slice(subset_by_index[0], subset_by_index[1] + 1)
    return slice(*np.searchsorted(values, subset_by_value, "right"))


def main(arguments):
    options = {}
    while arguments[0].startswith("--"):
        options[arguments[0]], arguments = arguments[1], arguments[2:]
    matrices = [read(path) for path in arguments]
    subset = subset_of(options)
    asked = subset if options["--take"] == "subset" else {}
    result = eigh(
        *matrices,
        type=int(options.get("--itype", 1)),
        eigvals_only="--vectors" not in options,
        # SciPy gives ?syevd too little workspace at n = 1.
        driver=("ev", "gv")[len(matrices) - 1] + ("x" if asked else "d" * (len(matrices[0]) > 1)),
        overwrite_a=True,
        overwrite_b=True,
        check_finite=False,
        **asked,
    )
    values, vectors = result if "--vectors" in options else (result, None)
    part = cut(values, **subset) if subset and not asked else slice(None)
    if vectors is not None:
        np.save(options["--vectors"], np.asfortranarray(vectors[:, part]))
    print("\n".join(map(repr, values[part].tolist())))


if __name__ == "__main__":
    main(sys.argv[1:])
