#include "daemon/lifeline.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

void lifeline_await_turn(void)
{
    char byte = 0;
    send(SERVER_LIFELINE_FD, &byte, 1, MSG_NOSIGNAL);
    while (recv(SERVER_LIFELINE_FD, &byte, 1, 0) < 0 && errno == EINTR)
        continue;
}

void lifeline_abandon(void)
{
    shutdown(SERVER_LIFELINE_FD, SHUT_WR);
    _exit(EXIT_FAILURE);
}
