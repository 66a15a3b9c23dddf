#include "proto/address.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

const char *address_from_environment(void)
{
    return setting("EIGMUX_SOCKET");
}

void address_of_user(char path[PATH_MAX])
{
    const char *runtime = setting("XDG_RUNTIME_DIR");
    if (runtime)
        snprintf(path, PATH_MAX, "%s/eigmux.sock", runtime);
    else
        snprintf(path, PATH_MAX, "/tmp/eigmux-%u/eigmux.sock", (unsigned)geteuid());
}

int address_make(struct sockaddr_un *address, const char *path, fault *f)
{
    const size_t length = strlen(path);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (length == 0)
        return FAIL(f, EIGMUX_EINVAL, "the socket path is empty");
    if (length >= sizeof address->sun_path)
        return FAIL(f, EIGMUX_ELIMIT,
                    "the socket path is too long: it has %zu bytes, and Linux allows %zu: %s",
                    length, sizeof address->sun_path - 1, path);
    memcpy(address->sun_path, path, length);
    return 0;
}

bool address_peer_is(int connection, uid_t user)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == user;
}

bool address_peer_is_trusted(int connection)
{
    return address_peer_is(connection, geteuid()) || address_peer_is(connection, 0);
}
