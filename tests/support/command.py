"""What the tests of the eigmux command and of its readers share."""

import numpy as np
import pytest
from support.daemon import BUILD, MATRICES, SANITIZED

needs_matrices = pytest.mark.skipif(not MATRICES.is_dir(), reason="needs the real matrices")


def builds(program):
    """Parameters for the plain and the sanitized build, the second skipped where it is absent."""
    absent = pytest.mark.skipif(not (SANITIZED / program).exists(), reason="no sanitized build")
    return [pytest.param(BUILD, id="plain"), pytest.param(SANITIZED, id="sanitized", marks=absent)]


def hermitian(n, dtype=np.float64, seed=0):
    real, imaginary = np.random.default_rng(seed).standard_normal((2, n, n))
    a = real + 1j * imaginary if np.dtype(dtype).kind == "c" else real
    return (a + a.conj().T).astype(dtype)


def definite(n, dtype=np.float64, seed=1):
    return (hermitian(n, dtype, seed) + 6 * np.sqrt(n) * np.eye(n)).astype(dtype)
