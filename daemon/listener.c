#include "daemon/listener.h"

#include "daemon/log.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

static int cannot(const char *what, const char *path, fault *f)
{
    return FAIL(f, EIGMUX_EACCESS, "cannot %s %s: %s", what, path, strerror(errno));
}

static int taken(const char *path, fault *f)
{
    return FAIL(f, EIGMUX_EACCESS,
                "another daemon is already listening on %s; stop it, or choose another --socket",
                path);
}

static int adopt(listener *l, int count, fault *f)
{
    socklen_t size = sizeof l->address - 1;
    l->fd = SD_LISTEN_FDS_START;
    if (count != 1 || sd_is_socket_unix(l->fd, SOCK_STREAM, 1, NULL, 0) <= 0 ||
        getsockname(l->fd, (struct sockaddr *)&l->address, &size) != 0)
        return FAIL(f, EIGMUX_EINVAL, "systemd must pass exactly one listening Unix stream socket");
    return 0;
}

static int make_own_folder(const char *socket_path, fault *f)
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", socket_path);
    const char *folder = dirname(copy);
    struct stat s;
    if ((mkdir(folder, 0700) != 0 && errno != EEXIST) || lstat(folder, &s) != 0)
        return cannot("create the folder", folder, f);
    if (!S_ISDIR(s.st_mode) || s.st_uid != geteuid() || (s.st_mode & (S_IWGRP | S_IWOTH)))
        return FAIL(f, EIGMUX_EACCESS,
                    "%s must be a folder that only this user can write to; or choose a --socket",
                    folder);
    return 0;
}

static void name_lock(const listener *l, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s.lock", l->address.sun_path);
}

static int take_lock(listener *l, fault *f)
{
    char path[PATH_MAX];
    name_lock(l, path);
    for (;;) {
        const int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
        if (lock < 0 && errno == ENOENT)
            return FAIL(f, EIGMUX_EACCESS,
                        "the folder of %s does not exist; create it, or choose another --socket",
                        l->address.sun_path);
        if (lock < 0)
            return cannot("create the socket's lock", path, f);
        if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
            const int code =
                errno == EWOULDBLOCK ? taken(l->address.sun_path, f) : cannot("lock", path, f);
            close(lock);
            return code;
        }
        /* A daemon that was ending may have removed the file between our two calls. */
        struct stat s;
        if (fstat(lock, &s) != 0 || s.st_nlink > 0) {
            l->lock = lock;
            return 0;
        }
        close(lock);
    }
}

static void drop_lock(listener *l)
{
    char path[PATH_MAX];
    name_lock(l, path);
    unlink(path);
    close(l->lock);
}

/* The lock is ours, but systemd or another program could still be listening here. */
static int remove_if_stale(const listener *l, fault *f)
{
    const char *path = l->address.sun_path;
    struct stat s;
    if (lstat(path, &s) != 0)
        return 0;
    if (!S_ISSOCK(s.st_mode))
        return FAIL(
            f, EIGMUX_EACCESS,
            "%s exists and is not a socket, so it is left alone; give --socket a name that is free",
            path);
    const int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return cannot("probe", path, f);
    const bool stale = connect(probe, (const struct sockaddr *)&l->address, sizeof l->address) &&
                       errno == ECONNREFUSED;
    close(probe);
    if (!stale)
        return taken(path, f);
    log_line(LOG_NOTICE, "replacing the stale socket %s", path);
    return unlink(path) == 0 ? 0 : cannot("remove the stale socket", path, f);
}

static int bind_and_listen(listener *l, fault *f)
{
    TRY(remove_if_stale(l, f));
    l->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (l->fd < 0)
        return cannot("create", l->address.sun_path, f);
    const mode_t mask = umask(0177);
    const bool bound = bind(l->fd, (struct sockaddr *)&l->address, sizeof l->address) == 0;
    umask(mask);
    if (bound && listen(l->fd, SOMAXCONN) == 0)
        return 0;
    cannot("listen on", l->address.sun_path, f);
    close(l->fd);
    return f->code;
}

int listener_open(listener *l, const char *path, fault *f)
{
    *l = (listener){.fd = -1, .lock = -1};
    const int passed = sd_listen_fds(true);
    if (!path && passed > 0)
        return adopt(l, passed, f);

    char own[PATH_MAX];
    if (!path)
        path = address_from_environment();
    if (!path) {
        address_of_user(own);
        TRY(make_own_folder(own, f));
    }
    TRY(address_make(&l->address, path ? path : own, f));
    TRY(take_lock(l, f));
    const int code = bind_and_listen(l, f);
    if (code != 0)
        drop_lock(l);
    return code;
}

void listener_close(listener *l)
{
    if (l->lock >= 0) {
        unlink(l->address.sun_path);
        drop_lock(l);
    }
    close(l->fd);
}
