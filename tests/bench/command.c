/* `eigmux solve`, and solve.py with the same arguments, each timed from its spawn to its exit. */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client/cli/matrix_write.h"
#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/bench/stored.h"

enum { MOST_ARGUMENTS = 16, MATRICES = 2 };

typedef struct command {
    char folder[32], inputs[MATRICES][48], vectors[48];
    char *arguments[MOST_ARGUMENTS];
    int argument_count;
    const char *variable;
    FILE *values, *messages;
} command;

__attribute__((format(printf, 2, 3))) static void append(command *c, const char *format, ...)
{
    char text[PATH_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    c->arguments[c->argument_count++] = duplicate(text, strlen(text) + 1);
}

static void append_task(command *c, const task *t)
{
    if (!t->is_standard) {
        append(c, "--itype");
        append(c, "%d", t->itype);
    }
    if (t->jobz == 'V') {
        append(c, "--vectors");
        append(c, "%s", c->vectors);
    }
    if (t->range == 'I') {
        append(c, "--index");
        append(c, "%d:%d", t->first + 1, t->first + t->wanted);
    } else if (t->range == 'V') {
        append(c, "--value");
        append(c, "%.17g:%.17g", t->vl, t->vu);
    }
}

/* A stored pencil is read from its own files. */
static bool append_input(side *s, int array, const char *ending)
{
    command *c = s->state;
    const workload *work = s->work;
    char path[PATH_MAX];
    if (work->pencil && stored_path(path, work->pencil, array)) {
        append(c, "%s", path);
        return true;
    }
    snprintf(path, sizeof path, "%s/%c.%s", c->folder, "ab"[array], ending);
    memcpy(c->inputs[array], path, strlen(path) + 1);
    append(c, "%s", path);
    const matrix m = {work->type, (int64_t)work->n, (int64_t)work->n, s->arrays[array]};
    FILE *file = fopen(path, "we");
    const bool is_written = file && matrix_writer_for(path)(file, &m);
    return (file && fclose(file) == 0 && is_written) ||
           fail("cannot write %s: %s", path, strerror(errno));
}

/* `formats` is the array that has the side's method. */
static bool open_command(side *s, const method formats[FORMATS])
{
    command *c = s->state;
    const char *ending = s->who->method == &formats[FORMAT_MTX] ? "mtx" : "npy";
    snprintf(c->folder, sizeof c->folder, "/tmp/eigmux-bench-XXXXXX");
    c->values = fdopen(memfd_create("values", MFD_CLOEXEC), "r");
    c->messages = fdopen(memfd_create("messages", MFD_CLOEXEC), "r");
    if (!c->values || !c->messages || !mkdtemp(c->folder))
        return fail("cannot make the command's files: %s", strerror(errno));
    snprintf(c->vectors, sizeof c->vectors, "%s/vectors.npy", c->folder);
    append_task(c, &s->work->task);
    return append_input(s, ARRAY_A, ending) &&
           (s->work->task.is_standard || append_input(s, ARRAY_B, ending));
}

static void append_program(command *c, const char *relative)
{
    char path[PATH_MAX];
    program_path(path, relative);
    append(c, "%s", path);
}

static bool open_ours(side *s)
{
    append_program(s->state, "../bin/eigmux");
    append(s->state, "solve");
    if (s->work->task.jobz == 'N')
        append(s->state, "--no-residual");
    return open_command(s, OUR_COMMAND);
}

static bool open_script(side *s, const method formats[FORMATS], const char *take)
{
    const char *python = getenv("PYTHON");
    append(s->state, "%s", python && *python ? python : "python3");
    append_program(s->state, "solve.py");
    append(s->state, "--take");
    append(s->state, "%s", take);
    return open_command(s, formats);
}

static bool open_on_one_core(side *s)
{
    command *c = s->state;
    c->variable = ONE_BLAS_THREAD;
    return open_script(s, SCIPY_ON_ONE_CORE, "subset");
}

static bool open_on_all_cores(side *s)
{
    return open_script(s, SCIPY_ON_ALL_CORES, "subset");
}

static bool open_whole(side *s)
{
    return open_script(s, WHOLE_SCIPY, "whole");
}

static bool empty(FILE *file)
{
    rewind(file);
    return ftruncate(fileno(file), 0) == 0 || fail("ftruncate: %s", strerror(errno));
}

static bool remove_results(side *s)
{
    const command *c = s->state;
    unlink(c->vectors);
    return empty(c->values) && empty(c->messages);
}

static bool run_to_exit(side *s)
{
    const command *c = s->state;
    if (program_run(c->arguments, c->variable, fileno(c->values), fileno(c->messages)))
        return true;
    char text[1024] = "";
    return pread(fileno(c->messages), text, sizeof text - 1, 0) > 0 && fail("%s", text);
}

static bool read_values(side *s)
{
    const command *c = s->state;
    const workload *work = s->work;
    char line[64];
    int found = 0;
    rewind(c->values);
    for (; fgets(line, sizeof line, c->values); found++)
        if (found < work->task.wanted)
            scalar_set(SCALARS[work->type].real, s->arrays[ARRAY_OUT], found, strtod(line, NULL));
    return found == work->task.wanted ||
           fail("%d eigenvalues were printed, not %d", found, work->task.wanted);
}

/* They end the file, column by column. */
static bool read_vectors(side *s)
{
    const command *c = s->state;
    const size_t bytes = workload_result_bytes(s->work, ARRAY_A);
    FILE *file = fopen(c->vectors, "re");
    const bool is_read = file && fseek(file, -(long)bytes, SEEK_END) == 0 &&
                         fread(s->arrays[ARRAY_A], 1, bytes, file) == bytes;
    if (file)
        fclose(file);
    return is_read || fail("cannot read the vectors from %s", c->vectors);
}

static bool read_results(side *s)
{
    return read_values(s) && (s->work->task.jobz == 'N' || read_vectors(s));
}

static void close_command(side *s)
{
    const command *c = s->state;
    for (int k = 0; k < c->argument_count; k++)
        free(c->arguments[k]);
    if (c->values)
        fclose(c->values);
    if (c->messages)
        fclose(c->messages);
    for (int k = 0; k < MATRICES; k++)
        unlink(c->inputs[k]);
    unlink(c->vectors);
    rmdir(c->folder);
}

#define COMMAND(...)                                                                               \
    {                                                                                              \
        .state_bytes = sizeof(command), .before = remove_results, .run = run_to_exit,              \
        .after = read_results, .close = close_command, __VA_ARGS__                                 \
    }
#define IN_EACH_FORMAT(...) COMMAND(__VA_ARGS__), COMMAND(__VA_ARGS__)

const method OUR_COMMAND[] = {IN_EACH_FORMAT(.is_ours = true, .open = open_ours)};
const method SCIPY_ON_ONE_CORE[] = {IN_EACH_FORMAT(.open = open_on_one_core)};
const method SCIPY_ON_ALL_CORES[] = {IN_EACH_FORMAT(.open = open_on_all_cores)};
const method WHOLE_SCIPY[] = {IN_EACH_FORMAT(.open = open_whole)};
