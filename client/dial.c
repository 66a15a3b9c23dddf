#include "client/dial.h"

#include "client/descriptor.h"
#include "proto/vigil.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

static int create_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
}

static int explain_denial(const char *path, fault *f)
{
    struct stat s;
    struct group entry, *found = NULL;
    char room[1 << 14];
    if (stat(path, &s) != 0 || !(s.st_mode & S_IWGRP))
        return FAIL(f, EIGMUX_EACCESS, "permission to use %s is denied: it is another user's",
                    path);
    getgrgid_r(s.st_gid, &entry, room, sizeof room, &found);
    if (!found)
        snprintf(room, sizeof room, "%u", s.st_gid);
    const char *group = found ? found->gr_name : room;
    return FAIL(f, EIGMUX_EACCESS,
                "permission to use %s is denied: it is for members of the group %s; join with "
                "`sudo usermod --append --groups %s $USER`, and log in again",
                path, group, group);
}

/* Only what would put a daemon on that very socket. */
static const char *how_to_start(const char *path, bool is_from_environment)
{
    char own[PATH_MAX];
    address_of_user(own);
    if (strcmp(path, ADDRESS_SYSTEM) == 0)
        return "start one with `sudo systemctl restart eigmux.socket`";
    if (is_from_environment)
        return "start one there with `eigmuxd &`, or correct or unset that variable";
    if (strcmp(path, own) == 0)
        return "start one with `eigmuxd &` or `sudo systemctl start eigmux.socket`";
    return "start one there with `eigmuxd --socket PATH &`, or correct the path";
}

static int explain(int error, const char *path, fault *f)
{
    const char *chosen = address_from_environment();
    const char *origin = chosen && strcmp(chosen, path) == 0 ? " (from $EIGMUX_SOCKET)" : "";
    struct stat s;
    switch (error) {
    case ENOENT:
    case ENOTDIR:
        return FAIL(f, EIGMUX_ENODAEMON, "no daemon is running, as there is no socket %s%s; %s",
                    path, origin, how_to_start(path, *origin));
    case ECONNREFUSED:
        if (stat(path, &s) == 0 && !S_ISSOCK(s.st_mode))
            return FAIL(f, EIGMUX_ENODAEMON, "%s%s is not a socket; correct the path", path,
                        origin);
        return FAIL(f, EIGMUX_ENODAEMON,
                    "no daemon is running: nothing listens on %s%s, which is stale; %s", path,
                    origin, how_to_start(path, *origin));
    case EAGAIN:
        return FAIL(f, EIGMUX_EDEADLINE, "the deadline passed before the daemon on %s was reached",
                    path);
    case EACCES:
    case EPERM:
        return explain_denial(path, f);
    case EMFILE:
    case ENFILE:
        return FAIL(f, EIGMUX_ELIMIT, "cannot connect to %s: %s", path, strerror(error));
    default:
        return FAIL(f, EIGMUX_ENODAEMON, "cannot connect to %s: %s", path, strerror(error));
    }
}

static void make_absolute(struct sockaddr_un *address)
{
    char path[PATH_MAX];
    struct sockaddr_un absolute;
    fault ignored;
    if (address->sun_path[0] != '/' && realpath(address->sun_path, path) &&
        address_make(&absolute, path, &ignored) == 0)
        *address = absolute;
}

/* It waits while the listener's backlog is full. A timeout of zero would mean none. */
static int connect_by(int fd, const struct sockaddr_un *address, double deadline)
{
    const int64_t left = MAX((int64_t)((deadline - vigil_now()) * 1e6), 1);
    const struct timeval timeout = {left / 1000000, left % 1000000};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    return connect(fd, (const struct sockaddr *)address, sizeof *address);
}

static int dial_path(const char *path, double deadline, int *fd, struct sockaddr_un *reached,
                     fault *f)
{
    TRY(address_make(reached, path, f));
    *fd = descriptor_open(create_socket);
    if (*fd < 0)
        return explain(errno, path, f);
    while (connect_by(*fd, reached, deadline) != 0) {
        const int error = errno;
        if (error != EINTR) {
            descriptor_close(*fd);
            return explain(error, path, f);
        }
    }
    make_absolute(reached);
    return 0;
}

/* Anyone can make a folder of that name under /tmp, and would then be sent our matrices. */
static int dial_own(const char *path, double deadline, int *fd, struct sockaddr_un *reached,
                    fault *f)
{
    TRY(dial_path(path, deadline, fd, reached, f));
    if (address_peer_is_trusted(*fd))
        return 0;
    descriptor_close(*fd);
    return FAIL(f, EIGMUX_EACCESS, "%s belongs to another user, so it is not used", path);
}

int dial(const char *path, double deadline, int *fd, struct sockaddr_un *reached, fault *f)
{
    if (!path)
        path = address_from_environment();
    if (path)
        return dial_path(path, deadline, fd, reached, f);

    char own[PATH_MAX];
    address_of_user(own);
    if (dial_own(own, deadline, fd, reached, f) == 0)
        return 0;
    if (access(ADDRESS_SYSTEM, F_OK) == 0)
        return dial_path(ADDRESS_SYSTEM, deadline, fd, reached, f);
    return f->code;
}
