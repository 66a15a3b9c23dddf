#include "client/cli/knock.h"

#include "proto/address.h"

#include <errno.h>
#include <unistd.h>

bool knock(const char *path)
{
    struct sockaddr_un address;
    int probe = address_make(&address, path, &(fault){0}) == 0
                    ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)
                    : -1;
    if (probe < 0)
        return false;
    bool heard = connect(probe, (const struct sockaddr *)&address, sizeof address) == 0
                     ? address_peer_is_trusted(probe)
                     : errno == EAGAIN;
    close(probe);
    return heard;
}
