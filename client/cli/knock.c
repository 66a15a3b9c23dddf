#include "client/cli/knock.h"

#include "proto/address.h"

#include <errno.h>
#include <unistd.h>

static bool peer_is(int connection, uid_t user)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == user;
}

bool knock_peer_is_us(int connection)
{
    return peer_is(connection, geteuid());
}

bool knock(const char *path)
{
    struct sockaddr_un address;
    int probe = address_make(&address, path, &(fault){0}) == 0
                    ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
                    : -1;
    if (probe < 0)
        return false;
    bool heard = connect(probe, (const struct sockaddr *)&address, sizeof address) == 0
                     ? knock_peer_is_us(probe) || peer_is(probe, 0)
                     : errno == EAGAIN;
    close(probe);
    return heard;
}
