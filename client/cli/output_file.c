#include "client/cli/output_file.h"

#include "client/cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const output_file *file, int error)
{
    return fail("cannot write %s: %s", file->name, strerror(error));
}

static bool path_beside(const char *path, const char *name, char result[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    int folder_length = slash ? (int)(slash - path) + 1 : 0;
    errno = ENAMETOOLONG;
    return snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name) < PATH_MAX;
}

static bool plan_new(output_file *file)
{
    mode_t mask = umask(0);
    umask(mask);
    file->mode = DEFFILEMODE & ~mask;
    snprintf(file->target, sizeof file->target, "%s", file->name);
    return true;
}

static bool plan_existing(output_file *file)
{
    struct stat status;
    if (stat(file->name, &status) != 0 || access(file->name, W_OK) != 0)
        return false;
    errno = EISDIR;
    file->mode = status.st_mode & ACCESSPERMS;
    file->is_stream = !S_ISREG(status.st_mode);
    file->replaces = !file->is_stream;
    return file->is_stream ? !S_ISDIR(status.st_mode) : realpath(file->name, file->target) != NULL;
}

static bool folder_is_writable(const char *path)
{
    char folder[PATH_MAX];
    return path_beside(path, ".", folder) && access(folder, W_OK | X_OK) == 0;
}

bool output_file_plan(output_file *file, const char *name)
{
    *file = (output_file){.name = name};
    struct stat status;
    bool planned =
        lstat(name, &status) == 0 ? plan_existing(file) : errno == ENOENT && plan_new(file);
    return (planned && (file->is_stream || folder_is_writable(file->target))) ||
           refuse(file, errno);
}

static void remove_draft(void *context)
{
    const output_file *file = context;
    unlink(file->draft);
}

static int open_draft(output_file *file)
{
    cleanup_lock();
    int descriptor = -1;
    if (path_beside(file->target, ".eigmux-XXXXXX", file->draft))
        descriptor = mkostemp(file->draft, O_CLOEXEC);
    if (descriptor >= 0) {
        cleanup_add(&file->cleanup, remove_draft, file);
        fchmod(descriptor, file->mode);
    } else {
        *file->draft = '\0';
    }
    cleanup_unlock();
    return descriptor;
}

/* A file is given up only for one that is on the disk. */
bool output_file_write(output_file *file, const matrix *m)
{
    int descriptor = file->is_stream ? open(file->name, O_WRONLY | O_CLOEXEC) : open_draft(file);
    FILE *stream = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    if (!stream)
        return refuse(file, errno);
    bool written = matrix_writer_for(file->name)(stream, m) && fflush(stream) == 0 &&
                   (!file->replaces || fsync(descriptor) == 0);
    if (!written)
        refuse(file, errno);
    bool closed = fclose(stream) == 0;
    return written && (closed || refuse(file, errno));
}

static bool finish(output_file *file, bool keep)
{
    if (!*file->draft)
        return true;
    cleanup_lock();
    bool kept = keep && (rename(file->draft, file->target) == 0 || refuse(file, errno));
    if (!kept)
        remove_draft(file);
    cleanup_remove(&file->cleanup);
    *file->draft = '\0';
    cleanup_unlock();
    return kept;
}

bool output_file_commit(output_file *file)
{
    return finish(file, true);
}

void output_file_discard(output_file *file)
{
    finish(file, false);
}
