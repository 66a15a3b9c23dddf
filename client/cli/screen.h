/* The terminal on stdout, taken over for a live view. It is given back at screen_close, while the
 * command is suspended, and when a signal ends it. For the main thread only. */
#ifndef CLI_SCREEN_H
#define CLI_SCREEN_H

#include "client/cli/page.h"

typedef enum screen_event {
    SCREEN_NOTHING, /* but it may need drawing again */
    SCREEN_WOKEN,
    SCREEN_QUIT
} screen_event;

/* Whether a stream is a terminal that can move its cursor. */
bool screen_is_capable(FILE *stream);
/* A page of such a terminal's size, which starts on the cursor's line. */
page screen_page(FILE *stream);

/* Says why if it fails. */
bool screen_open(void);
void screen_close(void);

/* What is written between these two replaces what the screen shows. */
page screen_begin(void);
bool screen_end(const page *p);

screen_event screen_wait(double seconds);
/* Ends a wait, from any thread. */
void screen_wake(void);

#endif
