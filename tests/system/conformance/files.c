/* Pencils from real programs, and Harwell–Boeing pairs, under $EIGMUX_TEST_MATRICES. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/matrix.h"
#include "tests/system/conformance/harness/subject.h"

typedef struct pair {
    const char *a, *b;
    int n, info;
} pair;

#define NPY(name) name "_A.npy", name "_B.npy"
#define BCSST(number) "mtx/bcsstk" number ".mtx", "mtx/bcsstm" number ".mtx"

static bool read_matrix(const char *name, int n, matrix *m)
{
    char path[PATH_MAX], message[MATRIX_MESSAGE_BYTES];
    snprintf(path, sizeof path, "%s/%s", getenv("EIGMUX_TEST_MATRICES"), name);
    return expect(matrix_read(path, m, message), "%s", message) && expect_equal(m->n, n);
}

static void verify_pair(const pair *files, const matrix *a, const matrix *b, int itype, char uplo)
{
    static int turn;
    pencil p = {.type = a->type, .itype = itype, .n = files->n};
    p.a = duplicate(a->data, pencil_matrix_bytes(&p));
    p.b = duplicate(b->data, pencil_matrix_bytes(&p));
    subject s = subject_of(files->a, p);
    call c = {.via = interface_in_turn(turn++, true), .jobz = 'V', .uplo = uplo};
    if (files->info) {
        call_describe(&c, s.name, &p);
        answer failed = call_solve(&c, &p);
        expect_failure(failed.status, files->info, "positive definite");
        answer_free(&failed);
    } else if (files->n < 500) {
        subject_verify_both_jobs(&s, c);
    } else {
        subject_verify(&s, &c);
    }
    subject_free(&s);
}

static void try_pair(const pair *files)
{
    matrix a = {0}, b = {0};
    describe("%s", files->a);
    int itypes = suite_form() == FULL && files->n < 250 ? 3 : 1;
    if (read_matrix(files->a, files->n, &a) && read_matrix(files->b, files->n, &b) &&
        expect_equal(a.type, b.type))
        for (int k = 0; k < 2 * itypes; k++)
            verify_pair(files, &a, &b, 1 + k / 2, "LU"[k % 2]);
    matrix_free(&a);
    matrix_free(&b);
}

static void try_pairs(const pair *pairs, int count)
{
    const char *folder = getenv("EIGMUX_TEST_MATRICES");
    if (!folder || access(folder, F_OK) != 0)
        skip_because("EIGMUX_TEST_MATRICES names no folder");
    for (int k = 0; k < count; k++)
        if (pairs[k].n <= by_form(INT_MAX, 250, 140))
            try_pair(&pairs[k]);
}

static void electronic_structure(void)
{
    static const pair pairs[] = {
        {NPY("pyscf_h2o_ccpvdz_n24"), 24, 0},      {NPY("gpaw_si8_k_n104"), 104, 0},
        {NPY("pyscf_h10_augccpvtz_n230"), 230, 0}, {NPY("dftb_c60_n240"), 240, 0},
        {NPY("xtb_water64_n384"), 384, 0},
    };
    try_pairs(pairs, COUNT_OF(pairs));
}

static void stiffness_and_mass(void)
{
    static const pair pairs[] = {
        {BCSST("22"), 138, 0}, {"mtx/lund_a.mtx", "mtx/lund_b.mtx", 147, 0},
        {BCSST("05"), 153, 0}, {BCSST("07"), 420, 0},
        {BCSST("19"), 817, 0}, {BCSST("08"), 1074, 0},
    };
    try_pairs(pairs, COUNT_OF(pairs));
}

static void masses_that_are_not_positive_definite(void)
{
    static const pair pairs[] = {{BCSST("01"), 48, 52}, {BCSST("10"), 1086, 1089}};
    try_pairs(pairs, COUNT_OF(pairs));
}

GROUP(files, CASE(electronic_structure), CASE(stiffness_and_mass),
      CASE(masses_that_are_not_positive_definite))
