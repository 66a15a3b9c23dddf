/* Symmetric circulants all have the same eigenvectors, so a pair of them can be given any
 * eigenvalues. Random phases then take away the constant diagonals. */
#include "tests/bench/spectrum.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/support/cores.h"

enum { CLUSTERS = 8, LARGEST_ON_ONE_CORE = 512, COLUMNS = 8 * PENCIL_COLUMNS };

typedef struct drawing drawing;
struct drawing {
    const pencil *p;
    uint64_t seed;
    void (*step)(const drawing *d, int column);
    double *cosines, *eigenvalues[2], *first_column[2]; /* of A and of B */
    double complex *phases;
};

static void step_through_block(void *context, int block)
{
    const drawing *d = context;
    for (int j = block * COLUMNS; j < MIN((block + 1) * COLUMNS, d->p->n); j++)
        d->step(d, j);
}

static void for_each_column(drawing *d, void (*step)(const drawing *, int))
{
    const int blocks = (d->p->n + COLUMNS - 1) / COLUMNS;
    d->step = step;
    if (d->p->n > LARGEST_ON_ONE_CORE)
        cores_share(blocks, step_through_block, d);
    else
        for (int block = 0; block < blocks; block++)
            step_through_block(d, block);
}

static void randomize(const drawing *d, int column)
{
    if (column % PENCIL_COLUMNS == 0)
        pencil_randomize(d->p, d->seed, column);
}

static void draw_eigenvalues(drawing *d, double width)
{
    const int n = d->p->n;
    for (int k = 0; k <= n / 2; k++) {
        const double centre = (double)(random_bits(&d->seed) % CLUSTERS) - 2.5;
        const double lambda = centre + width * random_uniform(&d->seed);
        const double b = d->p->b ? 1 + random_uniform(&d->seed) / 2 : 1;
        d->eigenvalues[0][k] = d->eigenvalues[0][(n - k) % n] =
            d->p->itype == 1 ? lambda * b : lambda / b;
        d->eigenvalues[1][k] = d->eigenvalues[1][(n - k) % n] = b;
    }
    for (int k = 0; k < n; k++) {
        const double turn = random_uniform(&d->seed);
        d->cosines[k] = cos(2 * M_PI * k / n);
        d->phases[k] = SCALARS[d->p->type].is_complex ? cexp(I * M_PI * turn) : copysign(1, turn);
    }
}

static void transform(const drawing *d, int j)
{
    const int n = d->p->n;
    double a = 0, b = 0;
    for (int k = 0, angle = 0; k < n; k++, angle += angle + j < n ? j : j - n) {
        a += d->eigenvalues[0][k] * d->cosines[angle];
        b += d->eigenvalues[1][k] * d->cosines[angle];
    }
    d->first_column[0][j] = a / n;
    d->first_column[1][j] = b / n;
}

static void circulate(const drawing *d, int j)
{
    const pencil *p = d->p;
    for (int i = 0; i < p->n; i++) {
        const double complex lower = d->phases[MAX(i, j)] * conj(d->phases[MIN(i, j)]);
        const double complex phase = i == j ? 1 : i > j ? lower : conj(lower);
        const size_t at = i + (size_t)j * p->n;
        scalar_set(p->type, p->a, at, phase * d->first_column[0][abs(i - j)]);
        if (p->b)
            scalar_set(p->type, p->b, at, phase * d->first_column[1][abs(i - j)]);
    }
}

void spectrum_draw(spectrum kind, const pencil *p, uint64_t seed)
{
    drawing d = {.p = p, .seed = seed};
    if (kind == SPECTRUM_RANDOM) {
        for_each_column(&d, randomize);
        return;
    }
    double **vectors[] = {&d.cosines, &d.eigenvalues[0], &d.eigenvalues[1], &d.first_column[0],
                          &d.first_column[1]};
    const size_t count = sizeof vectors / sizeof *vectors;
    for (size_t k = 0; k < count; k++)
        *vectors[k] = zeroed(p->n, sizeof(double));
    d.phases = zeroed(p->n, sizeof *d.phases);

    draw_eigenvalues(&d, kind == SPECTRUM_CLUSTERED ? sqrt(SCALARS[p->type].epsilon) : 0);
    for_each_column(&d, transform);
    for_each_column(&d, circulate);

    for (size_t k = 0; k < count; k++)
        free(*vectors[k]);
    free(d.phases);
}
