/* INTERFACE/ROUTINE/SIZE/INPUT/OPTIONS/MANNER, which with the seed tells the whole case. */
#include <stdio.h>

#include "tests/bench/driver.h"
#include "tests/bench/sweep/case.h"

static const char *const INTERFACE_NAMES[INTERFACES] = {
    "c", "fortran", "eigh", "drop-in", "solve-npy", "solve-mtx", "inline"};
static const char *const MANNER_NAMES[MANNERS] = {"ordinary", "alloc", "device", "submit", "fresh"};
static const char *const SPECTRUM_NAMES[SPECTRA] = {"random", "repeated", "clustered"};

static void print_options(FILE *name, const sweep_case *c)
{
    const task *t = &c->task;
    if (!t->is_standard)
        fprintf(name, "itype%d,", t->itype);
    fprintf(name, "%c,%c", t->jobz, t->uplo);
    if (c->input.padding)
        fprintf(name, ",lda%zu", c->input.n + c->input.padding);
    if (t->range != 'A')
        fprintf(name, ",%s%d-%d", t->range == 'I' ? "index" : "value", t->first + 1,
                t->first + t->wanted);
}

static void print_name(FILE *name, const sweep_case *c)
{
    const workload_input *input = &c->input;
    char routine[ROUTINE_BYTES];
    if (c->is_add) {
        fprintf(name, "%s/%s/%zu/%s", INTERFACE_NAMES[c->interface], ADD.routines[input->type],
                input->n, MANNER_NAMES[c->manner]);
        return;
    }
    driver_name(routine, input->type, &c->task);
    if (c->is_rung) {
        fprintf(name, "ladder/%s/%zu%s", routine, input->n, c->task.jobz == 'N' ? "/values" : "");
        return;
    }
    fprintf(name, "%s/%s/", INTERFACE_NAMES[c->interface], routine);
    if (input->count)
        fprintf(name, "%dx", input->count);
    fprintf(name, "%zu/%s/", input->n,
            input->pencil ? input->pencil : SPECTRUM_NAMES[input->spectrum]);
    print_options(name, c);
    fprintf(name, "/%s", MANNER_NAMES[c->manner]);
}

void case_name(sweep_case *c)
{
    FILE *name = fmemopen(c->name, sizeof c->name, "w");
    if (!name)
        return;
    print_name(name, c);
    fclose(name);
}
