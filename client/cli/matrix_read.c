/* Gets a file's bytes, and hands them to the reader of the format that they start with. */
#include "client/cli/memory.h"
#include "client/cli/mtx.h"
#include "client/cli/npy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_READ_BYTES = 1 << 20 };

typedef struct contents {
    char *bytes;
    size_t size;
    bool mapped;
} contents;

static const struct {
    const char *magic, *advice;
} other_formats[] = {
    {"PK\x03\x04", "a .npz or zip archive: unzip it, or save one dense array with numpy.save"},
    {"\x1f\x8b", "compressed with gzip: unpack it, or give <(zcat FILE)"},
    {"BZh", "compressed with bzip2: unpack it, or give <(bzcat FILE)"},
    {"\xfd\x37zXZ", "compressed with xz: unpack it, or give <(xzcat FILE)"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it, or give <(zstdcat FILE)"},
    {"MATLAB", "a MATLAB .mat file: write the matrix with mmwrite"},
    {"\x89HDF", "an HDF5 file: save the matrix as .npy or Matrix Market"},
    {"\xff\xfe", "UTF-16 text: convert it with iconv -f UTF-16 -t UTF-8"},
    {"\xfe\xff", "UTF-16 text: convert it with iconv -f UTF-16 -t UTF-8"},
};

static bool parse_any_format(const source *file, matrix *m)
{
    if (span_size(file->bytes) == 0)
        return source_refuse(file, NULL, "the file is empty");
    if (span_starts_with(file->bytes, NPY_MAGIC))
        return npy_parse(file, m);
    for (size_t k = 0; k < sizeof other_formats / sizeof *other_formats; k++)
        if (span_starts_with(file->bytes, other_formats[k].magic))
            return source_refuse(file, NULL, "this is %s", other_formats[k].advice);
    return mtx_parse(file, m);
}

bool matrix_parse(const char *name, const void *bytes, size_t size, matrix *m,
                  char message[MATRIX_MESSAGE_BYTES])
{
    source file = {name, {bytes, (const char *)bytes + size}, message};
    *m = (matrix){0};
    *message = '\0';
    if (parse_any_format(&file, m))
        return true;
    matrix_free(m);
    return false;
}

static bool contents_map(int descriptor, contents *c)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (bytes == MAP_FAILED)
        return false;
    *c = (contents){bytes, (size_t)status.st_size, true};
    return true;
}

/* A stream that is neither .npy nor text may never end (/dev/zero), and its start refuses it. */
static bool is_worth_reading_on(const contents *c)
{
    return span_starts_with((span){c->bytes, c->bytes + c->size}, NPY_MAGIC) ||
           !memchr(c->bytes, '\0', FIRST_READ_BYTES);
}

static bool contents_grow(contents *c, size_t *capacity)
{
    *capacity = *capacity ? 2 * *capacity : FIRST_READ_BYTES;
    char *bytes = (double)*capacity < memory_total() ? realloc(c->bytes, *capacity) : NULL;
    if (!bytes) {
        errno = ENOMEM;
        return false;
    }
    c->bytes = bytes;
    return true;
}

static bool contents_stream(int descriptor, contents *c)
{
    size_t capacity = 0;
    while (c->size < FIRST_READ_BYTES || c->size < capacity || is_worth_reading_on(c)) {
        if (c->size == capacity && !contents_grow(c, &capacity))
            return false;
        ssize_t count = read(descriptor, c->bytes + c->size, capacity - c->size);
        if (count <= 0)
            return count == 0;
        c->size += (size_t)count;
    }
    return true;
}

bool matrix_read(const char *path, matrix *m, char message[MATRIX_MESSAGE_BYTES])
{
    *m = (matrix){0};
    contents c = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool done =
        descriptor >= 0 && (contents_map(descriptor, &c) || contents_stream(descriptor, &c));
    if (done)
        done = matrix_parse(path, c.bytes, c.size, m, message);
    else
        source_refuse(&(source){.name = path, .message = message}, NULL, "%s", strerror(errno));
    if (c.mapped)
        munmap(c.bytes, c.size);
    else
        free(c.bytes);
    if (descriptor >= 0)
        close(descriptor);
    return done;
}
