/* A file that gets its new contents whole or not at all. Each function says why if it fails. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "client/cli/cleanup.h"
#include "client/cli/matrix_write.h"

#include <limits.h>
#include <sys/types.h>

typedef struct output_file {
    const char *name;
    char target[PATH_MAX]; /* the name, with links followed */
    char draft[PATH_MAX];  /* beside the target; empty while there is none */
    bool is_stream;        /* a pipe or a device, which is written directly */
    bool replaces;         /* a file that is there */
    mode_t mode;
    cleanup cleanup;
} output_file;

/* Checks that the file could be written, and touches nothing. */
bool output_file_plan(output_file *file, const char *name);
/* Writes a draft, which output_file_commit puts in place and output_file_discard removes. */
bool output_file_write(output_file *file, const matrix *m);
bool output_file_commit(output_file *file);
/* Does nothing where there is no draft, as in a zeroed or a committed file. */
void output_file_discard(output_file *file);

#endif
