/* The library's file descriptors, all of which a forked child closes: its copy of a socket would
 * hide the parent's death from the daemon, and its copy of a region would keep that alive. */
#ifndef CLIENT_DESCRIPTOR_H
#define CLIENT_DESCRIPTOR_H

/* `create` returns a descriptor, or -1 with errno set, and so does this. */
int descriptor_open(int (*create)(void));
void descriptor_close(int fd);

/* Changes in a forked child, which tells it what it has only inherited. */
unsigned descriptor_generation(void);

#endif
