"""What LAPACK's drivers never try: each routine's whole contract, against the real routine."""

import bisect
import itertools

import numpy as np
import pytest
from support.command import definite, hermitian
from support.dropin import GUARD, ROUTINES, TYPES, Call, arguments_of, jobs_done, own_lapack

N = 12
each_routine = pytest.mark.parametrize("routine", ROUTINES)


def pencil_for(routine, n=N):
    dtype = TYPES[routine[:3]]
    return hermitian(n, dtype), definite(n, dtype)


def assert_solves(call, a, b, count):
    """The residual and the orthogonality, each under 30 ε."""
    itype = call.itype[0] if "b" in call.names else 1
    b = b.astype(complex) if "b" in call.names else np.eye(N)
    x, w = (call.z if "z" in call.names else call.a)[:N, :count].astype(complex), call.w[:count]
    left, right = {1: (a, b), 2: (a @ b, np.eye(N)), 3: (b @ a, np.eye(N))}[itype]
    scale = np.linalg.norm(a, 1) * np.linalg.norm(b, 1) * np.linalg.norm(x, 1)
    bound = 30 * np.finfo(w.dtype).eps
    assert np.linalg.norm(left @ x - right @ x * w, 1) < bound * scale
    metric = np.linalg.inv(b) if itype == 3 else b
    assert abs(x.conj().T @ metric @ x - np.eye(count)).max() < bound


def assert_alike(ours, theirs, before):
    tolerance = {"rtol": 0, "atol": 100 * np.finfo(ours.w.dtype).eps * abs(theirs.w[0])}
    count = theirs.m[0] if "m" in ours.names else N
    vectors = ours.jobz[0] in b"Vv"
    assert (ours.info[0], ours.m[0]) == (0, theirs.m[0]) and theirs.info[0] == 0
    np.testing.assert_allclose(ours.w[:count], theirs.w[:count], **tolerance)
    assert (ours.w[count:] == GUARD).all()
    np.testing.assert_allclose(ours.b, theirs.b, rtol=0, atol=100 * np.finfo(ours.w.dtype).eps)
    if "z" in ours.names or not vectors:
        np.testing.assert_array_equal(ours.a, before.a)
    written = count if vectors and "z" in ours.names else 0
    assert (ours.a[N:] == GUARD).all() and (ours.z[N:] == GUARD).all()
    assert (ours.z[:, written:] == GUARD).all()
    assert list(ours.ifail[:written]) == list(theirs.ifail[:written])
    assert (ours.ifail[written:] == GUARD).all()
    supported = "isuppz" in ours.names and written == N and ours.range[0] not in b"Vv"
    assert list(ours.isuppz) == ([1, N] if supported else [GUARD] * 2) * N
    return count


@each_routine
def test_outputs(all_sent, drop_in, routine):
    a, b = pencil_for(routine)
    parts = [{}, {"range": "I"}, {"range": "i", "il": 2, "iu": 5}, {"range": "v", "vl": -1e4}]
    parts += [{"range": "V", "vl": 1e6, "vu": np.inf}]
    cases = list(itertools.product(parts if "range" in arguments_of(routine) else [{}] * 3, "VNvn"))
    before = jobs_done(all_sent)
    for k, (part, jobz) in enumerate(cases):
        given = part | {"jobz": jobz, "uplo": "LUul"[(k + k // 4) % 4], "itype": 1 + k % 3}
        ours, theirs, unmade, query = (Call(routine, a, b, **given) for _ in range(4))
        if part.get("vl") == 1e6:
            assert ours.make(drop_in).m[0] == ours.info[0] == 0
            assert (ours.w == GUARD).all() and (ours.z == GUARD).all()
            continue
        count = assert_alike(ours.make(drop_in), theirs.make(own_lapack()), unmade)
        if jobz in "Vv":
            assert_solves(ours, a, b, count)
        query.lwork[0] = -1
        query.make(own_lapack())
        for name in ("work", "rwork", "iwork"):
            assert getattr(ours, name)[0] == getattr(query, name)[0]
        assert ours.work[0].real >= 1
    assert jobs_done(all_sent) - before == len(cases)


def assert_left_to_lapack(daemon, drop_in, routine, a, b, jobs=0, **given):
    """Returns INFO. Every array ends bit for bit as it does without the drop-in."""
    before = jobs_done(daemon)
    ours = Call(routine, a, b, **given).make(drop_in)
    assert ours.bits() == Call(routine, a, b, **given).make(own_lapack()).bits(), given
    assert jobs_done(daemon) - before == jobs, given
    return ours.info[0]


@pytest.mark.parametrize("backend", ["cpu"], indirect=True)
@each_routine
def test_queries_and_bad_arguments(all_sent, drop_in, routine):
    a, b = pencil_for(routine)
    names = arguments_of(routine)
    mistakes = [{"itype": 0}, {"itype": 4}, {"jobz": "X"}, {"jobz": "\0"}, {"range": "X"}]
    mistakes += [{"uplo": "A"}, {"n": -1}, {"lda": N - 1}, {"ldb": N - 1}, {"ldz": N - 1}]
    mistakes += [{"ldz": 0, "jobz": "N"}, {"vu": 0, "range": "V"}, {"il": 0, "range": "I"}]
    mistakes += [{"iu": N + 1, "range": "I"}, {"iu": 2, "il": 3, "range": "I"}, {"lwork": -2}]
    for given in mistakes:
        if (wrong := next(iter(given))) in names:
            info = assert_left_to_lapack(all_sent, drop_in, routine, a, b, **given)
            assert info == -1 - names.index(wrong)
    for size in {"lwork", "lrwork", "liwork"} & set(names):
        assert assert_left_to_lapack(all_sent, drop_in, routine, a, b, **{size: -1}) == 0
    assert assert_left_to_lapack(all_sent, drop_in, routine, a, b, n=0, iu=0) == 0


@pytest.mark.parametrize("backend", ["cpu"], indirect=True)
@each_routine
def test_the_least_workspace_is_sent_and_no_less(all_sent, drop_in, routine):
    a, b = pencil_for(routine, 5)
    sizes = {"lwork", "lrwork", "liwork"} & set(arguments_of(routine))
    for size, jobz in itertools.product(sizes, "NV"):

        def info(library, amount, size=size, jobz=jobz):
            return Call(routine, a, b, jobz=jobz, **{size: amount}).make(library).info[0]

        least = bisect.bisect(range(500), False, key=lambda k: info(own_lapack(), k) == 0)
        before = jobs_done(all_sent)
        assert info(drop_in, least - 1) < 0 and jobs_done(all_sent) == before
        assert info(drop_in, least) == 0 and jobs_done(all_sent) == before + 1


@pytest.mark.parametrize("routine", ["ssygv", "dsygvd", "chegvx", "zhegvd"])
def test_an_indefinite_b_ends_as_in_lapack(all_sent, drop_in, routine, capfd):
    a, b = pencil_for(routine)
    b[6, 6] = -1
    assert assert_left_to_lapack(all_sent, drop_in, routine, a, b, jobs=1) == N + 7
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("routine", ["dsyev", "chegvd"])
def test_input_that_is_not_finite(all_sent, drop_in, routine, value, capfd):
    a, b = pencil_for(routine)
    a[5, 2] = value
    assert_left_to_lapack(all_sent, drop_in, routine, a, b, jobs=1)
    assert "NaN or Inf" in capfd.readouterr().err


def test_z_needs_only_the_columns_that_a_range_by_value_has(all_sent, drop_in):
    a, b = pencil_for("dsygvx")
    count = Call("dsygvx", a, b, range="V", vl=-9, vu=0, jobz="N").make(drop_in).m[0]
    call = Call("dsygvx", a, b, range="V", vl=-9, vu=0, ldz=N)
    memory = np.zeros(N * count + N)
    call.z, call.w = memory[: N * count].reshape((N, count), order="F"), memory[N * count :]
    before = jobs_done(all_sent)
    assert call.make(drop_in).m[0] == count and 0 < count < N
    assert jobs_done(all_sent) == before + 1
    assert_solves(call, a, b, count)
