/* A covering draw. Each family of cases deals every feature that it has from a shuffled deck of
 * that feature's values, so four cases show them all, in combinations that the seed decides. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/bench/sweep/case.h"
#include "tests/support/route.h"

/* A family leaves out whatever it does not use. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum {
    MOST_CASES = 320,
    FULL_RANGE = 12000,
    QUICK_RANGE = 200,
    /* Complex double costs three times as much, so it gets at most one order between these two. */
    LARGE = 4096,
    LARGEST_COMPLEX128 = 6000,
    MOST_MEMBERS = 1024,
    MOST_BATCH_ENTRIES = 1 << 20,
    DRAWN_RUNGS = 6
};

typedef enum feature {
    TYPE,
    WIDE_TYPE, /* Matrix Market has no single precision */
    ITYPE,
    PROBLEM, /* an itype, or the standard problem */
    JOBZ,
    UPLO,
    PADDING,
    RANGE,
    SPECTRUM,
    ADD_TYPE,
    FEATURES
} feature;

enum { DECK = 4, STANDARD = 0 };

/* The first card is what a family gets that lacks the feature. */
static const int DECKS[FEATURES][DECK] = {
    [TYPE] = {EIGMUX_FLOAT64, EIGMUX_FLOAT32, EIGMUX_COMPLEX128, EIGMUX_COMPLEX64},
    [WIDE_TYPE] = {EIGMUX_FLOAT64, EIGMUX_FLOAT64, EIGMUX_COMPLEX128, EIGMUX_COMPLEX128},
    [ITYPE] = {1, 1, 2, 3},
    [PROBLEM] = {1, 2, 3, STANDARD},
    [JOBZ] = {'V', 'V', 'V', 'N'},
    [UPLO] = {'L', 'L', 'U', 'U'},
    [PADDING] = {0, 0, 1, 8},
    [RANGE] = {'A', 'A', 'I', 'V'},
    [SPECTRUM] = {SPECTRUM_RANDOM, SPECTRUM_RANDOM, SPECTRUM_REPEATED, SPECTRUM_CLUSTERED},
    [ADD_TYPE] = {EIGMUX_FLOAT64, EIGMUX_FLOAT64, EIGMUX_FLOAT32, EIGMUX_INT32},
};

#define HAS(f) (1U << (f))
#define ANY_INPUT (HAS(TYPE) | HAS(SPECTRUM))
#define PACKED (ANY_INPUT | HAS(ITYPE) | HAS(UPLO))
#define LAYOUT (HAS(JOBZ) | HAS(UPLO) | HAS(PADDING))
#define QUESTION (HAS(PROBLEM) | HAS(JOBZ) | HAS(RANGE))
#define EVERYTHING (ANY_INPUT | LAYOUT | QUESTION)

typedef enum kind { SOLVES, BATCHES, DENSE_STORED, SPARSE_STORED, ADDS } kind;

typedef struct family {
    kind kind;
    interface interface;
    manner manner;
    int cases;
    unsigned features;
    int largest; /* 0: the solves share the strata of the full range */
} family;

static const family FAMILIES[] = {
    {SOLVES, BY_C, ON_ORDINARY, 8, EVERYTHING},
    {SOLVES, BY_C, ON_DEVICE, 8, EVERYTHING},
    {SOLVES, BY_C, ON_ALLOC, 4, EVERYTHING},
    {SOLVES, BY_C, SUBMITTED, 4, EVERYTHING},
    {SOLVES, BY_FORTRAN, ON_ORDINARY, 8, ANY_INPUT | HAS(ITYPE) | LAYOUT},
    {SOLVES, BY_FORTRAN, ON_ALLOC, 2, ANY_INPUT | HAS(ITYPE) | LAYOUT},
    {SOLVES, BY_EIGH, ON_ORDINARY, 8, EVERYTHING},
    {SOLVES, BY_EIGH, ON_ALLOC, 2, EVERYTHING},
    {SOLVES, BY_EIGH, ON_DEVICE, 4, PACKED},
    {SOLVES, BY_EIGH, SUBMITTED, 2, PACKED},
    {SOLVES, BY_DROP_IN, ON_ORDINARY, 12, EVERYTHING},
    /* Above these orders the peer takes many seconds, or the arrays are past `inline_bytes`. */
    {SOLVES, BY_NPY, ON_ORDINARY, 4, ANY_INPUT | QUESTION, 2500},
    {SOLVES, BY_MTX, ON_ORDINARY, 4, HAS(WIDE_TYPE) | HAS(SPECTRUM) | QUESTION, 1000},
    {SOLVES, BY_INLINE, ON_ORDINARY, 8, ANY_INPUT | QUESTION | HAS(UPLO), 1400},
    {SOLVES, BY_C, IN_FRESH_PROCESS, 2, HAS(SPECTRUM), 2048},
    {SOLVES, BY_FORTRAN, IN_FRESH_PROCESS, 2, HAS(SPECTRUM), 2048},
    {SOLVES, BY_EIGH, IN_FRESH_PROCESS, 1, HAS(SPECTRUM), 2048},
    {SOLVES, BY_DROP_IN, IN_FRESH_PROCESS, 2, HAS(SPECTRUM), 2048},
    {BATCHES, BY_C, ON_DEVICE, 4, ANY_INPUT | HAS(JOBZ), 256},
    {BATCHES, BY_C, ON_ORDINARY, 2, ANY_INPUT | HAS(JOBZ), 256},
    {BATCHES, BY_FORTRAN, ON_ORDINARY, 2, ANY_INPUT, 256},
    {BATCHES, BY_EIGH, ON_ORDINARY, 2, ANY_INPUT, 256},
    {BATCHES, BY_INLINE, ON_ORDINARY, 2, ANY_INPUT | HAS(JOBZ), 256},
    {DENSE_STORED, BY_C, ON_DEVICE, 2, LAYOUT | HAS(RANGE)},
    {DENSE_STORED, BY_FORTRAN, ON_ORDINARY, 2, LAYOUT},
    {DENSE_STORED, BY_EIGH, ON_ORDINARY, 2, LAYOUT | HAS(RANGE)},
    {DENSE_STORED, BY_DROP_IN, ON_ORDINARY, 2, LAYOUT | HAS(RANGE)},
    {DENSE_STORED, BY_NPY, ON_ORDINARY, 1},
    {DENSE_STORED, BY_INLINE, ON_ORDINARY, 1},
    {SPARSE_STORED, BY_C, ON_ORDINARY, 2, LAYOUT},
    {SPARSE_STORED, BY_DROP_IN, ON_ORDINARY, 1, LAYOUT},
    {SPARSE_STORED, BY_MTX, ON_ORDINARY, 1},
    {ADDS, BY_C, ON_ORDINARY, 4, HAS(ADD_TYPE), 10000000},
    {ADDS, BY_C, ON_ALLOC, 2, HAS(ADD_TYPE), 10000000},
    {ADDS, BY_C, ON_DEVICE, 2, HAS(ADD_TYPE), 10000000},
    {ADDS, BY_EIGH, ON_ORDINARY, 2, 0, 10000000},
    {ADDS, BY_INLINE, ON_ORDINARY, 2, HAS(ADD_TYPE), 4000000},
};

typedef struct stored {
    const char *name;
    size_t n;
    eigmux_type type;
} stored;

static const stored DENSE_PENCILS[] = {
    {"pyscf_h2o_ccpvdz_n24", 24},      {"gpaw_si8_k_n104", 104, EIGMUX_COMPLEX128},
    {"pyscf_h10_augccpvtz_n230", 230}, {"dftb_c60_n240", 240},
    {"xtb_water64_n384", 384},
};
static const stored SPARSE_PENCILS[] = {
    {"bcsst22", 138}, {"lund", 147}, {"bcsst05", 153}, {"bcsst07", 420}};

/* The last orders before the route or the shape of a kernel changes. */
static const int STEPS[] = {32, 64, 128, 256, 512, 1024, 1536, 2048, 3072};

typedef struct dealer {
    uint64_t state;
    bool is_quick;
    sweep_case *cases;
    int count;
    unsigned next_stored;
} dealer;

static int below(dealer *d, int bound)
{
    return (int)(random_bits(&d->state) % bound);
}

static void shuffle(dealer *d, int cards[], int count)
{
    for (int k = count - 1; k > 0; k--) {
        const int other = below(d, k + 1), card = cards[k];
        cards[k] = cards[other];
        cards[other] = card;
    }
}

/* Log-uniform within one of `strata` equal parts of the range from 1 to `largest`. */
static int draw_size(dealer *d, int stratum, int strata, int largest)
{
    return (int)pow(largest + 1, (stratum + (1 + random_uniform(&d->state)) / 2) / strata);
}

static int draw_order(dealer *d, int stratum, int strata, int largest)
{
    return draw_size(d, stratum, strata, d->is_quick ? MIN(largest, QUICK_RANGE) : largest);
}

static int card_of(const int hand[FEATURES], unsigned features, feature first, feature second)
{
    return hand[features & HAS(second) ? second : first];
}

static sweep_case *add_case(dealer *d, const family *f, const int hand[FEATURES])
{
    const int problem = card_of(hand, f->features, ITYPE, PROBLEM);
    const int type = f->kind == ADDS ? hand[ADD_TYPE] : card_of(hand, f->features, TYPE, WIDE_TYPE);
    const bool returns_factor =
        f->interface == BY_C || f->interface == BY_FORTRAN || f->interface == BY_DROP_IN;
    sweep_case *c = &d->cases[d->count++];
    *c = (sweep_case){.interface = f->interface,
                      .manner = f->manner,
                      .is_add = f->kind == ADDS,
                      .is_sparse = f->kind == SPARSE_STORED,
                      .input = {.type = (eigmux_type)type,
                                .seed = random_bits(&d->state),
                                .spectrum = (spectrum)hand[SPECTRUM],
                                .padding = hand[PADDING]},
                      .task = {.itype = problem == STANDARD ? 1 : problem,
                               .jobz = (char)hand[JOBZ],
                               .uplo = (char)hand[UPLO],
                               .range = (char)hand[RANGE],
                               .is_standard = problem == STANDARD,
                               .omits_factor = !returns_factor}};
    return c;
}

/* Each run has all of the stored pencils. */
static void take_stored(dealer *d, workload_input *input, const stored pencils[], int count)
{
    const stored *s = &pencils[d->next_stored++ % count];
    input->pencil = s->name;
    input->n = s->n;
    input->type = s->type;
}

static void draw_input(dealer *d, const family *f, int stratum, workload_input *input)
{
    if (f->kind == DENSE_STORED)
        take_stored(d, input, DENSE_PENCILS, COUNT_OF(DENSE_PENCILS));
    else if (f->kind == SPARSE_STORED)
        take_stored(d, input, SPARSE_PENCILS, COUNT_OF(SPARSE_PENCILS));
    else if (f->largest)
        input->n = draw_order(d, stratum, f->cases, f->largest);
    if (f->kind == BATCHES) {
        const int room = MOST_BATCH_ENTRIES / (int)(input->n * input->n);
        input->count =
            1 + draw_size(d, 1 + below(d, 2), 3, d->is_quick ? 3 : MIN(room, MOST_MEMBERS));
    }
}

static void deal_family(dealer *d, const family *f)
{
    int decks[FEATURES][DECK], hand[FEATURES];
    memcpy(decks, DECKS, sizeof decks);
    for (int k = 0; k < f->cases; k++) {
        for (int each = 0; each < FEATURES; each++) {
            if (k % DECK == 0)
                shuffle(d, decks[each], DECK);
            hand[each] = f->features & HAS(each) ? decks[each][k % DECK] : DECKS[each][0];
        }
        draw_input(d, f, k, &add_case(d, f, hand)->input);
    }
}

/* To the cases that have no order yet, from the largest down. */
static void deal_full_range(dealer *d)
{
    int waiting[MOST_CASES], strata = 0, largest_complex = LARGEST_COMPLEX128;
    for (int k = 0; k < d->count; k++)
        if (d->cases[k].input.n == 0)
            waiting[strata++] = k;
    shuffle(d, waiting, strata);
    for (int last = strata - 1; last >= 0; last--) {
        const int n = draw_order(d, last, strata, FULL_RANGE);
        int place = last;
        while (place > 0 && n > largest_complex &&
               d->cases[waiting[place]].input.type == EIGMUX_COMPLEX128)
            place--;
        workload_input *input = &d->cases[waiting[place]].input;
        input->n = n;
        waiting[place] = waiting[last];
        if (input->type == EIGMUX_COMPLEX128)
            largest_complex = LARGE;
    }
}

static void add_rung(dealer *d, int type, char jobz, int n)
{
    static const family ladder = {SOLVES, BY_C, ON_DEVICE};
    int hand[FEATURES];
    for (int each = 0; each < FEATURES; each++)
        hand[each] = each == TYPE ? type : each == JOBZ ? jobz : DECKS[each][0];
    sweep_case *c = add_case(d, &ladder, hand);
    c->is_rung = true;
    c->input.n = n;
}

static void add_rungs(dealer *d, int n)
{
    for (int type = 0; type < PENCIL_TYPES; type++)
        add_rung(d, type, 'V', n);
}

/* On both sides of each order where an H100 changes its route. */
static void add_rungs_for_values(dealer *d, eigmux_type type, int largest)
{
    const eigmux_device_info gpu = {.compute_major = 9, .multiprocessors = 132};
    for (int n = 1; n <= largest; n++)
        if (strcmp(route_on_gpu("cuda", &gpu, type, n, false),
                   route_on_gpu("cuda", &gpu, type, n + 1, false)) != 0) {
            add_rung(d, type, 'N', n);
            add_rung(d, type, 'N', n + 1);
        }
}

static void deal_ladder(dealer *d)
{
    const int steps = d->is_quick ? 2 : COUNT_OF(STEPS), drawn = d->is_quick ? 1 : DRAWN_RUNGS;
    const int smallest = 4;
    for (int k = 0; k < steps; k++) {
        add_rungs(d, STEPS[k]);
        add_rungs(d, STEPS[k] + 1);
    }
    for (int k = 0; k < drawn; k++)
        add_rungs(d, smallest * draw_size(d, k, drawn, STEPS[steps - 1] / smallest) -
                         below(d, smallest));
    for (int type = 0; type < PENCIL_TYPES; type++)
        add_rungs_for_values(d, (eigmux_type)type, STEPS[steps - 1]);
}

/* A subset has up to a third of the spectrum, and half of them start at its bottom. */
static void draw_subset(dealer *d, sweep_case *c)
{
    const int n = (int)c->input.n;
    c->task.wanted = n;
    if (c->task.range == 'A')
        return;
    c->task.wanted = draw_size(d, 1 + below(d, 2), 3, (n + 2) / 3);
    c->task.first = below(d, 2) ? 0 : below(d, n - c->task.wanted + 1);
}

static size_t entries_of(const sweep_case *c)
{
    return c->is_add ? c->input.n : c->input.n * c->input.n * MAX(c->input.count, 1);
}

static int by_size(const void *left, const void *right)
{
    const sweep_case *x = left, *y = right;
    if (entries_of(x) != entries_of(y))
        return entries_of(x) < entries_of(y) ? -1 : 1;
    const int order = strcmp(x->name, y->name);
    return order ? order : (x->input.seed > y->input.seed) - (x->input.seed < y->input.seed);
}

sweep_case *cases_draw(uint64_t seed, bool is_quick, int *count)
{
    dealer d = {seed, is_quick, zeroed(MOST_CASES, sizeof(sweep_case))};
    d.next_stored = below(&d, 1000);
    for (int k = 0; k < COUNT_OF(FAMILIES); k++)
        deal_family(&d, &FAMILIES[k]);
    deal_full_range(&d);
    deal_ladder(&d);
    for (int k = 0; k < d.count; k++) {
        draw_subset(&d, &d.cases[k]);
        case_name(&d.cases[k]);
    }
    qsort(d.cases, d.count, sizeof *d.cases, by_size);
    *count = 0;
    for (int k = 0; k < d.count; k++)
        if (*count == 0 || strcmp(d.cases[k].name, d.cases[*count - 1].name) != 0)
            d.cases[(*count)++] = d.cases[k];
    return d.cases;
}
