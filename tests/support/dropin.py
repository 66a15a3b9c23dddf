"""Calls of LAPACK's symmetric drivers through ctypes, and what the drop-in reports."""

import ctypes
import re
import shutil
from pathlib import Path

import numpy as np
from support.daemon import BUILD
from support.wire import status_of

DROP_IN = BUILD / "lib/libeigmux-lapack.so"
SETTINGS = ["EIGMUX_MIN_N", "EIGMUX_STRICT", "EIGMUX_VERBOSE"]
TYPES = {"ssy": np.float32, "dsy": np.float64, "che": np.complex64, "zhe": np.complex128}
# Each routine's arguments, with those in brackets for the complex types only.
PART = "vl vu il iu abstol m w z ldz"
SIGNATURES = {
    "ev": "jobz uplo n a lda w work lwork [rwork] info",
    "evd": "jobz uplo n a lda w work lwork [rwork] [lrwork] iwork liwork info",
    "evx": f"jobz range uplo n a lda {PART} work lwork [rwork] iwork ifail info",
    "evr": f"jobz range uplo n a lda {PART} isuppz work lwork [rwork] [lrwork] iwork liwork info",
    "gv": "itype jobz uplo n a lda b ldb w work lwork [rwork] info",
    "gvd": "itype jobz uplo n a lda b ldb w work lwork [rwork] [lrwork] iwork liwork info",
    "gvx": f"itype jobz range uplo n a lda b ldb {PART} work lwork [rwork] iwork ifail info",
}
ROUTINES = [stem + family for stem in TYPES for family in SIGNATURES]
GUARD = -777


def arguments_of(routine):
    is_complex = routine[0] in "cz"
    words = SIGNATURES[routine[3:]].split()
    return [word.strip("[]") for word in words if is_complex or word[0] != "["]


def padded(matrix, rows, uplo):
    """With NaN in the triangle that is not named, and guards in the spare rows."""
    n = len(matrix)
    array = np.full((rows, n), GUARD, matrix.dtype, order="F")
    array[:n] = matrix
    array[np.tril_indices(n, -1) if uplo in "Uu" else np.triu_indices(n, 1)] = np.nan
    return array


class Call:
    """Each argument is an attribute that holds an array. `given` replaces any that is a scalar."""

    def __init__(self, routine, a, b=None, integer=np.int32, **given):
        self.routine, self.names = routine, arguments_of(routine)
        dtype, n = TYPES[routine[:3]], len(a)
        real = np.finfo(dtype).dtype
        room = 2 * n * n + 100 * n + 100
        values = {"itype": 1, "jobz": "V", "range": "A", "uplo": "L", "n": n, "il": 1, "iu": n}
        values |= {"lda": n + 1, "ldb": n + 2, "ldz": n + 3, "vl": 0, "vu": 1, "abstol": 0}
        values |= {"lwork": room, "lrwork": room, "liwork": room, "m": GUARD, "info": GUARD}
        for name, value in (values | given).items():
            kind = real if name in ("vl", "vu", "abstol") else integer
            setattr(self, name, np.array([value], "S1" if isinstance(value, str) else kind))
        uplo = (values | given)["uplo"]
        self.a = padded(a.astype(dtype), n + 1, uplo)
        self.b = padded((a if b is None else b).astype(dtype), n + 2, uplo)
        self.z = np.full((n + 3, n), GUARD, dtype, order="F")
        self.w, self.rwork = np.full(n + 1, GUARD, real), np.full(room, GUARD, real)
        self.work = np.full(room, GUARD, dtype)
        self.iwork, self.ifail, self.isuppz = (np.full(k, GUARD, integer) for k in (room, n, 2 * n))

    def make(self, library):
        """Where NumPy shares the system's LAPACK, it supplies xerbla, which raises an error."""
        arrays = [getattr(self, name) for name in self.names]
        lengths = [ctypes.c_size_t(1) for array in arrays if array.dtype.kind == "S"]
        addresses = [ctypes.c_void_p(array.ctypes.data) for array in arrays]
        self.complaint = None
        try:
            getattr(library, f"{self.routine}_")(*addresses, *lengths)
        except SystemError as error:
            self.complaint = str(error.__cause__)
        return self

    def bits(self):
        return self.complaint, {name: getattr(self, name).tobytes() for name in self.names}


def own_lapack():
    return ctypes.CDLL("liblapack.so.3")


def fresh_drop_in(folder):
    """A copy of the library, which has not read the environment nor met a daemon, and the
    LAPACK that it stands in for."""
    own_lapack()
    return ctypes.CDLL(shutil.copy(DROP_IN, folder / "drop-in.so"))


def jobs_done(daemon):
    return status_of(daemon)["jobs_done"]


def summaries(stderr, program):
    """For each process of that name, its counts under EIGMUX_VERBOSE by their labels."""
    name = re.escape(Path(program).name)
    pattern = rf"^eigmux: {name}\[\d+\]: (\d+) calls solved by the daemon, (\d+) by (.*)$"
    found = []
    for solved, left, rest in re.findall(pattern, stderr, re.M):
        reasons = {label: int(k) for label, k in re.findall(r"[(,] ?([^(,:]+): (\d+)", rest)}
        assert sum(reasons.values()) == int(left)
        found.append({"solved": int(solved)} | reasons)
    return found
