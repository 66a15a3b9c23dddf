#include "daemon/limit.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>

static const struct {
    const char *name, *what;
} limits[LIMITS] = {
    [LIMIT_CONNECTIONS] = {"connections", "connections"},
    [LIMIT_JOBS] = {"jobs", "jobs in flight"},
    [LIMIT_DESCRIPTORS] = {"descriptors", "passed descriptors"},
    [LIMIT_HANDLES] = {"handles", "regions and device buffers"},
    [LIMIT_MESSAGES] = {"messages", "bytes of messages, inline arrays and unread replies"},
    [LIMIT_MAPPED] = {"mapped", "bytes of shared memory"},
    [LIMIT_PINNED] = {"pinned", "bytes of pinned memory"},
    [LIMIT_DEVICE] = {"device", "bytes of buffers on a device"},
};

static bool parse_amount(const char *text, size_t *amount)
{
    static const char units[] = "KMGT";
    char *end;
    errno = 0;
    const size_t number = strtoul(text, &end, 10);
    const char *unit = *end ? strchr(units, *end) : NULL;
    const size_t scale = unit ? (size_t)1 << 10 * (unit - units + 1) : 1;
    return isdigit((unsigned char)*text) && errno == 0 && number > 0 && !end[unit != NULL] &&
           !__builtin_mul_overflow(number, scale, amount);
}

bool limit_parse(const char *text, size_t chosen[LIMITS])
{
    for (int i = 0; i < LIMITS; i++) {
        const size_t size = strlen(limits[i].name);
        if (strncmp(text, limits[i].name, size) == 0 && text[size] == '=')
            return parse_amount(text + size + 1, &chosen[i]);
    }
    return false;
}

static size_t open_files(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    return files.rlim_cur;
}

size_t limit_default(limit of, size_t whole, bool is_owner)
{
    switch (of) {
    case LIMIT_CONNECTIONS:
        return MIN((size_t)8192, open_files() / 2);
    case LIMIT_JOBS:
        return 65536;
    case LIMIT_DESCRIPTORS:
        return MIN((size_t)4096, open_files() / 4);
    case LIMIT_HANDLES:
        return 32768; /* each can be a mapping, of which Linux allows 65,530 */
    case LIMIT_MESSAGES:
        return MAX(whole / 8, (size_t)1 << 30);
    default:
        return is_owner ? SIZE_MAX : whole - whole / 16;
    }
}

int quota_check(const quota *q, size_t more, fault *f)
{
    if (quota_has_room(q, more))
        return 0;
    return FAIL(f, EIGMUX_ELIMIT,
                "a user may have %zu %s (eigmuxd --limit %s), and this one has %zu and needs %zu "
                "more",
                q->most, limits[q->of].what, limits[q->of].name, q->used, more);
}
