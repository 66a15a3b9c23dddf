/* Threads that help with one call's copying at a time. Starting a thread takes as long as copying a
 * megabyte, so they stay for a second after their last task. They take none of the program's
 * signals, and a forked child starts without them. */
#ifndef CLIENT_CREW_H
#define CLIENT_CREW_H

enum { CREW_HELPERS = 7 };

/* Runs `task` on the calling thread and on up to `helpers` others, and returns once all that began
 * it have finished. Each must take work until none is left, since any of the others may not come.
 */
void crew_run(void (*task)(void *context), void *context, int helpers);

#endif
