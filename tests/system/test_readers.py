"""The command's readers give, bit for bit, the matrix that a file holds, or refuse it by name."""

import bz2
import gzip
import io
import os
import shutil
import subprocess
from decimal import Decimal

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from numpy.testing import assert_array_equal
from support.command import builds, hermitian, needs_matrices
from support.daemon import MATRICES

ARRAY = "%%MatrixMarket matrix array real general\n"
SYMMETRIC = "%%MatrixMarket matrix coordinate real symmetric\n"
GENERAL = "%%MatrixMarket matrix coordinate real general\n"
COMPLEX = "%%MatrixMarket matrix array complex general\n"
PLAIN = ARRAY + "2 2\n4\n-1.5\n-1.5\n0.25\n"
SMALL = np.array([[4, -1.5], [-1.5, 0.25]])


class Reader:
    def __init__(self, build, folder):
        self.program = build / "tests/read_matrix"
        self.file = folder / "input"

    def run(self, path, **options):
        return subprocess.run([self.program, path], capture_output=True, timeout=60, **options)

    def run_on(self, contents):
        self.file.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return self.run(self.file)

    def read(self, contents, note=None):
        result = self.run_on(contents)
        assert result.returncode == 0, result.stderr
        assert note in result.stderr.decode() if note else result.stderr == b""
        return np.load(io.BytesIO(result.stdout))

    def refusal(self, contents):
        result = self.run_on(contents)
        message = result.stderr.decode()
        assert (result.returncode, result.stdout) == (1, b"")
        assert message.startswith(f"{self.file}: ") and message.isprintable(), message
        return message.removeprefix(f"{self.file}: ")


@pytest.fixture(params=builds("tests/read_matrix"))
def reader(request, tmp_path):
    return Reader(request.param, tmp_path)


def written(write, *arguments, **options):
    stream = io.BytesIO()
    write(stream, *arguments, **options)
    return stream.getvalue()


def npy(a, **options):
    return written(np.lib.format.write_array, a, **options)


def mtx(a, **options):
    return written(scipy.io.mmwrite, a, precision=17, **options)


def npy_with_header(header, data=b""):
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + data


def sample(dtype):
    a = hermitian(7, np.complex128 if np.dtype(dtype).kind == "c" else np.float64) * 10
    a[abs(a) < 8] = 0
    return (abs(a) if np.dtype(dtype).kind == "u" else a).astype(dtype)


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.coo_matrix])
@pytest.mark.parametrize("symmetry", [None, "general"])
@pytest.mark.parametrize("dtype", ["f8", "c16", "i8", "u8"])
def test_what_scipy_writes(reader, dtype, symmetry, layout):
    a = sample(dtype)
    assert_array_equal(reader.read(mtx(layout(a), symmetry=symmetry, comment="two\nlines")), a)


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.coo_matrix])
def test_imaginary_hermitian_matrix_written_as_skew(reader, layout):
    a = 1j * hermitian(4, np.complex128).imag
    assert_array_equal(reader.read(mtx(layout(a), symmetry="skew-symmetric")), a)


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize(
    "dtype", ["f2", "f4", "f8", "c8", "c16", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
)
def test_what_numpy_writes(reader, dtype, byte_order):
    a = sample(byte_order + dtype)
    expected_type = {"f2": "f4", "f4": "f4", "c8": "c8", "c16": "c16"}.get(dtype, "f8")
    for ordered in np.ascontiguousarray(a), np.asfortranarray(a):
        found = reader.read(npy(ordered))
        assert found.dtype == expected_type
        assert_array_equal(found, a)


def test_every_finite_half(reader):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    a = np.resize(halves[np.isfinite(halves)], 360 * 361 // 2)
    full = np.zeros((360, 360), np.float16)
    full[np.tril_indices(360)] = full.T[np.tril_indices(360)] = a
    assert_array_equal(reader.read(npy(full)), full)


def test_npy_versions(reader):
    for version in (1, 0), (2, 0), (3, 0):
        assert_array_equal(reader.read(npy(SMALL, version=version)), SMALL)
    python2 = "{'descr': '<f8', 'fortran_order': False, 'shape': (2L, 2L), }\n"
    assert_array_equal(reader.read(npy_with_header(python2, SMALL.tobytes())), SMALL)


@pytest.mark.parametrize("n", [0, 1])
def test_smallest_sizes(reader, n):
    assert_array_equal(reader.read(npy(np.ones((n, n)))), np.ones((n, n)))
    assert_array_equal(reader.read(f"{ARRAY}{n} {n}\n" + "1\n" * n), np.ones((n, n)))


SPELLINGS = {
    "crlf": PLAIN.replace("\n", "\r\n"),
    "cr": PLAIN.replace("\n", "\r"),
    "byte order mark": "\ufeff" + PLAIN,
    "upper case": PLAIN.upper(),
    "one percent sign": PLAIN[1:],
    "blank lines": "\n" + PLAIN.replace("\n", " \t\n\n"),
    "comments": PLAIN.replace("\n", "\n % größe 3\n").replace("0.25", "0.25 % last") + "% end 1",
    "leading blanks": " " + PLAIN.replace("\n", "\n    "),
    "one line": ARRAY + "2 2\n4 -1.5 -1.5 .25\n",
    "commas": ARRAY + "2,2\n4., -1.5,\n-1.5 , +.25,\n",
    "d exponents": ARRAY + "2 2\n0.4D+01\n-1.5d0\n-15.Q-1\n2.5E-001\n",
    "exponents with no letter": ARRAY + "2 2\n0.4+001\n-1.5+000\n-15.-001\n25.0-002\n",
    "repeat counts": ARRAY + "2 2\n4.0, 2*-1.5, 1*0.25\n",
    "touching fields": ARRAY + "2 2\n 0.40E+01-0.15E+01-0.15E+01 0.25E+00\n",
    "lower triangle": SYMMETRIC + "2 2 3\n1 1 4\n2 1 -1.5\n2 2 0.25\n",
    "upper triangle": SYMMETRIC + "2 2 3\n2 2 0.25\n1 2 -1.5\n1 1 4\n",
    "both triangles": SYMMETRIC + "2 2 4\n1 1 4\n1 2 -1.5\n2 1 -1.5\n2 2 0.25\n",
    "indices from savetxt": SYMMETRIC + "2 2 3\n1.0e+00 1.0e+00 4\n2.0 1.0 -1.5\n2*2, 0.25\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(reader, spelling):
    assert_array_equal(reader.read(SPELLINGS[spelling]), SMALL)


def test_complex_pairs(reader):
    text = COMPLEX + "3 3\n (1.0,0.0) ( 2.,\n -3.), (0,0)(2,3) 4*(0.0,0.0) 5 0\n"
    assert_array_equal(reader.read(text), [[1, 2 + 3j, 0], [2 - 3j, 0, 0], [0, 0, 5]])


def test_hermitian_file_that_lists_either_triangle(reader):
    text = "%%MatrixMarket matrix coordinate complex hermitian\n3 3 2\n1 2 2 3\n3 1 4 5\n"
    assert_array_equal(reader.read(text), [[0, 2 + 3j, 4 - 5j], [2 - 3j, 0, 0], [4 + 5j, 0, 0]])


FORTRAN = """
real(8) :: a(2, 2) = reshape([1d-120, -1/3d0, -1/3d0, 4d200], [2, 2])
write (*, *) '%%MatrixMarket matrix array ', 'FIELD', ' general'
write (*, *) shape(a)
write (*, FORMAT) VALUES
end
"""


@pytest.mark.skipif(not shutil.which("gfortran"), reason="needs gfortran")
@pytest.mark.parametrize(
    ("field", "form", "values"),
    [("real", "*", "a"), ("real", "'(3D24.17)'", "a"), ("complex", "*", "cmplx(a, kind=8)")],
)
def test_what_gfortran_writes(reader, tmp_path, field, form, values):
    text = FORTRAN.replace("FIELD", field).replace("FORMAT", form).replace("VALUES", values)
    (tmp_path / "write.f90").write_text(text)
    subprocess.run(["gfortran", "write.f90"], cwd=tmp_path, check=True)
    found = reader.read(subprocess.check_output([tmp_path / "a.out"]))
    assert_array_equal(found, [[1e-120, -1 / 3], [-1 / 3, 4e200]])


def test_decimals_are_rounded_correctly(reader):
    n = 400
    rng = np.random.default_rng(2)
    values = rng.integers(1, 0x7FE << 52, n * (n + 1) // 2).view(np.float64)
    ties = [(Decimal(x) + Decimal(np.nextafter(x, 0))) / 2 for x in values[:30000]]
    words = ["9007199254740993", "9007199254740992." + "9" * 90, "1e23", "1e-400", "4.9e-324"]
    words += ["1.7976931348623157e308", "0." + "0" * 40 + "1", "1" + "0" * 40, "1.9999999999999999"]
    words += [f"{tie:.{17 + k % 3}e}" for k, tie in enumerate(ties)]
    words += [f"{-x:.{k % 22}e}" for k, x in enumerate(values[len(words) :])]
    found = reader.read(
        ARRAY.replace("general", "symmetric") + f"{n} {n}\n" + "\n".join([*words, ""])
    )
    assert_array_equal(found[np.triu_indices(n)], [float(word) for word in words])


def test_files_large_enough_for_threads(reader):
    a = hermitian(400, np.complex128)
    lines = [f"({z.real:.17g},\n {z.imag:.17g})\n" for z in a.ravel("F")]
    assert_array_equal(reader.read(npy(a)), a)
    assert_array_equal(reader.read(COMPLEX + "400 400\n" + "".join(lines)), a)
    assert reader.refusal(COMPLEX + "400 400\n" + "".join(lines) + "1\n").startswith("line 320003:")
    lines[150000] = "oops\n"
    assert reader.refusal(COMPLEX + "400 400\n" + "".join(lines)).startswith('line 300003: "oops"')


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_flaws_in_any_thread_s_share(reader, dtype):
    """The order is no multiple of a tile's, and of equal flaws the first by column is named."""
    n = 741
    a = hermitian(n, dtype).round()
    for order in "CF":
        assert_array_equal(reader.read(npy(np.tril(a).copy(order)), note="only the lower"), a)
        for row, column in (n - 1, n - 2), (n - 1, 0), (63, 32), (700, 31):
            for flaw, cause in (
                (1000, f"row {row + 1}, column {column + 1} is 1000"),
                (np.nan, f"row {row + 1}, column {column + 1} is not finite"),
            ):
                b = a.copy(order)
                b[row, column] = flaw
                assert cause in reader.refusal(npy(b))
    a[700, 33] = a[100, 64] = np.inf
    assert "row 701, column 34 is not finite" in reader.refusal(npy(a))


def test_equal_entries_survive_the_mean(reader):
    a = np.array([[1.7e308, 5e-324, 1], [5e-324, 1, 0], [1 + 2e-16, 0, 1]])
    assert_array_equal(reader.read(npy(a), note="differ by rounding")[:2, :2], a[:2, :2])


@pytest.mark.parametrize(("field", "symmetry"), [("real", "symmetric"), ("complex", "hermitian")])
def test_triangle_large_enough_for_threads(reader, field, symmetry):
    a = hermitian(555, "f8" if field == "real" else "c16").round(3)
    lines = "".join(f"{x}\n" for x in a.T[np.triu_indices(555)].view(np.float64).tolist())
    banner = f"%%MatrixMarket matrix array {field} {symmetry}\n"
    assert_array_equal(reader.read(f"{banner}555 555\n{lines}"), a)


@pytest.mark.parametrize(("keep", "name"), [(np.tril, "lower"), (np.triu, "upper")])
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_one_triangle_filled(reader, dtype, keep, name):
    a = hermitian(131, dtype)
    half = keep(a)
    for contents in npy(half), npy(np.asfortranarray(half)), mtx(scipy.sparse.coo_matrix(half)):
        assert_array_equal(reader.read(contents, note=f"only the {name} triangle"), a)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
def test_symmetric_to_rounding(reader, dtype):
    q = np.linalg.qr(hermitian(40, dtype, seed=3))[0]
    a = q @ hermitian(40, dtype) @ q.conj().T
    assert_array_equal(reader.read(npy(a), note="differ by rounding"), (a + a.conj().T) / 2)


def test_row_of_rounding_noise_is_symmetric(reader):
    a = np.array([[1, 2, 1e-17], [2, 1, 0], [-1e-17, 0, 0]])
    assert_array_equal(reader.read(npy(a), note="differ by rounding"), (a + a.T) / 2)


def test_huge_entry_excuses_no_asymmetry(reader):
    a = np.array([[1e30, 1, 0], [2, 1, 1], [0, 1, 1]])
    assert "not symmetric: row 2, column 1 is 2, and row 1, column 2 is 1" in reader.refusal(npy(a))


def test_repeated_entries_add_up(reader):
    a = scipy.sparse.coo_matrix(([1.0, 2, 5, 3, 2], ([0, 0, 1, 0, 0], [0, 0, 0, 1, 1])), (2, 2))
    assert_array_equal(reader.read(mtx(a, symmetry="general"), note="added up"), [[3, 5], [5, 0]])
    text = SYMMETRIC + "2 2 2\n2 1 1\n2 1 2\n"
    assert_array_equal(reader.read(text, note="added up"), [[0, 3], [3, 0]])


def test_pattern(reader):
    a = scipy.sparse.coo_matrix(sample("f8"))
    assert_array_equal(reader.read(mtx(a, field="pattern"), note="taken as 1"), a.toarray() != 0)


def test_last_line_without_an_end(reader):
    assert_array_equal(reader.read(PLAIN.rstrip(), note='"0.25" is whole'), SMALL)


@pytest.mark.parametrize("form", ["{:.8e}", "{:12.6f}"])
def test_every_cut_is_refused(reader, form):
    a = hermitian(3) * 100
    text = ARRAY + "3 3\n" + "\n".join(form.format(x) for x in a.ravel())
    assert reader.read(text, note="is whole") == pytest.approx(a, abs=1e-6)
    for length in range(len(text) - 30, len(text)):
        assert "cut short" in reader.refusal(text[:length])


def test_every_cut_of_a_header_is_refused(reader):
    for contents, lengths in (npy(SMALL), [*range(14), 60, 127, 128]), (PLAIN, range(0, 47, 2)):
        for length in lengths:
            assert reader.refusal(contents[:length])


def shaped(shape):
    return npy_with_header(f"{{'descr': '<f8', 'fortran_order': True, 'shape': {shape}}}")


REFUSALS = [
    ("", "the file is empty"),
    ("1 2\n2 1\n", 'neither Matrix Market nor .npy: it starts with "1 2"'),
    ("4,-1.5\n-1.5,0.25\n", "A plain table of N rows needs these two lines"),
    (
        f"Stiffness\n\n{PLAIN}",
        'line 3: the banner must come first: remove what is above it, from "Stiff',
    ),
    (ARRAY + "# stiffness\n1 1\n1\n", 'but is "# stiffness" (a comment starts with %)'),
    (PLAIN.replace("real", "quaternion"), 'line 1: the banner has "quaternion"'),
    (PLAIN.replace(" general", ""), "line 1: the banner is cut short"),
    (PLAIN.replace("real", "pattern"), "line 1: a pattern needs the coordinate layout"),
    (ARRAY + "% nothing\n", "cut short: it ends before the size line"),
    (ARRAY + "2 2 4\n", "line 2: the size line should give rows and columns"),
    (GENERAL + "2 2\n1 1 1\n", "line 2: the size line should give rows, columns and entries"),
    (ARRAY + "-2 -2\n", "line 2: the size line"),
    (mtx(np.ones((2, 3))), "the matrix is 2 x 3, not square"),
    (ARRAY + "4294967296 4294967296\n1\n", "line 2: too large"),
    (GENERAL + "2 2 99999999999999999999\n1 1 1\n", "line 2: too large"),
    (ARRAY + "5000 5000\n1\n", "cut short: it holds 1 of its 25000000 entries"),
    (SYMMETRIC + "2 2 2\n1 1 4\n2 2\n", "cut short: it holds 1 of its 2 entries"),
    (PLAIN + "\n7\n", "line 8: more data after the 4 entries"),
    (ARRAY + "2 2\n99999999999*1\n", "line 3: more data"),
    (PLAIN.replace(".", ","), "decimals need a point"),
    (PLAIN.replace("general", "symmetric"), "general is needed to list both triangles"),
    (PLAIN.replace("0.25", "*******"), 'line 6: "*******" is a Fortran field that was too narrow'),
    (PLAIN.replace("0.25", "NaN").replace("\n", "\r\n"), 'line 6: "NaN" is not finite'),
    (PLAIN.replace("0.25", "-Infinity"), 'line 6: "-Infinity" is not finite'),
    (PLAIN.replace("0.25", "1e999"), 'line 6: "1e999" is too large'),
    (PLAIN.replace("0.25", "1.0-2"), 'line 6: "1.0-2" is not a number'),
    (PLAIN.replace("0.25", "0x10"), 'line 6: "0x10" is not a number'),
    (PLAIN.replace("0.25", "1/4"), 'line 6: "1/4" is not a number'),
    (PLAIN.replace("0.25", "1*"), 'line 6: "1*" is not a number'),
    (PLAIN.replace("0.25", "\x1b[2J\0"), r'line 6: "\x1b[2J\x00" is not a number'),
    (PLAIN.replace("-", "\u2212"), r'line 4: "\xe2\x88\x921.5" is not a number'),
    (ARRAY + "1 1\n(1,0)\n", "the banner does not say complex"),
    (COMPLEX + "1 1\n(1,0\n", 'line 3: "(1" starts a pair that is not closed'),
    (GENERAL + "2 2 2\n1 1 1\n3 1 1\n", "line 4: entry (3, 1) is not in a 2 x 2 matrix"),
    (GENERAL + "2 2 1\n0 0 1\n", "indices start at 1"),
    (GENERAL + "2 2 1\n1.5 1 1\n", "line 3: entry (1.5, 1)"),
    (GENERAL + "1 1 2\n1 1 1e308\n1 1 1e308\n", "row 1, column 1 is not finite"),
    (SYMMETRIC + "2 2 2\n1 2 1\n2 1 2\n", "not symmetric: row 2, column 1 is 2"),
    (mtx(np.array([[0, 1.0], [-1, 0]])), "not symmetric: row 2, column 1 is -1"),
    (mtx(np.array([[1, 2j], [2j, 1]])), "not Hermitian, but complex symmetric"),
    (npy(np.array([[1, 0], [0, 1 + 1j]])), "not Hermitian: row 2, column 2 is 1+1i, not real"),
    (npy(np.array([[1, 1], [1 + 1e-6, 1]])), "not symmetric: row 2, column 1 is 1.000001"),
    (npy(np.array([[1, np.nan], [0, 1]])), "row 1, column 2 is not finite: nan"),
    (npy(np.full((1, 1), np.inf, np.float16)), "row 1, column 1 is not finite: inf"),
    (npy(np.ones((2, 3))), "the matrix is 2 x 3, not square"),
    (npy(np.ones(4)), "shape (4,) is not a square matrix"),
    (npy(np.ones((2, 2, 2))), "shape (2, 2, 2) is not a square matrix"),
    (npy(SMALL)[:-1], "cut short: it holds 31 of its 32 bytes"),
    (npy(SMALL) * 2, "save each array in a file of its own"),
    (npy(SMALL).replace(b"NUMPY\1", b"NUMPY\4"), "format version 4"),
    (npy(SMALL.astype("U3")), "dtype (U3)"),
    (npy(SMALL.astype("f8,f8")), "dtype (structured)"),
    (written(np.save, scipy.sparse.csr_matrix(SMALL)), "such as a sparse matrix"),
    (shaped((1 << 32, 1 << 32)), "too large"),
    (shaped((-2, -2)), "no valid 'shape'"),
    (npy_with_header("{'descr': '<f8'}"), "no valid 'fortran_order'"),
    (written(np.savez, SMALL), ".npz"),
    (written(scipy.io.savemat, {"a": SMALL}), "MATLAB .mat"),
    (gzip.compress(PLAIN.encode()), "gzip"),
    (bz2.compress(PLAIN.encode()), "bzip2"),
    (PLAIN.encode("utf-16"), "UTF-16"),
    (f"{ARRAY}2 2\n4;-1,5\n-1,5;0,25\n".encode(), "decimals need a point"),
    (PLAIN.replace(" ", "\xa0").encode(), "is a no-break space"),
    (f"\x1b[32m{PLAIN}".encode(), "colour code"),
    ("%%MatrixMarket matrix array real general\n1 1\n\u22122\n".encode(), "typeset minus sign"),
    (b"%%MatrixMarket matrix array real general\n1 1\n2\0\0\n", "is a NUL byte"),
]


@pytest.mark.parametrize(("contents", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals(reader, contents, cause):
    assert cause in reader.refusal(contents)


def test_semicolons(reader):
    assert_array_equal(reader.read(f"{ARRAY}2 2\n4;-1.5\n-1.5; 0.25\n"), SMALL)


@pytest.mark.parametrize("write", [npy, mtx])
def test_pipe(reader, write):
    a = hermitian(400)
    result = reader.run("/dev/stdin", input=write(a))
    assert_array_equal(np.load(io.BytesIO(result.stdout)), a)


def test_paths_that_hold_no_matrix(reader, tmp_path):
    causes = {
        tmp_path / "absent": "No such file",
        tmp_path: "Is a directory",
        os.devnull: "empty",
        "/dev/zero": "neither Matrix Market nor .npy",
    }
    for path, cause in causes.items():
        result = reader.run(path, text=True)
        assert result.returncode == 1
        assert result.stderr.startswith(f"{path}: ") and cause in result.stderr


@needs_matrices
def test_real_matrices(reader):
    paths = [*MATRICES.glob("*.npy"), *MATRICES.glob("mtx/*.mtx")]
    assert paths
    for path in paths:
        expected = np.load(path) if path.suffix == ".npy" else scipy.io.mmread(path).toarray()
        assert_array_equal(reader.read(path.read_bytes()), expected)
