#include "client/cli/meter.h"

#include "client/cli/figure.h"
#include "client/cli/screen.h"
#include "client/cli/terminal.h"
#include "proto/vigil.h"

#include <string.h>
#include <unistd.h>

/* A job that ends sooner would only make the line flicker. */
enum { QUIET_SECONDS = 1 };

/* In the background, the line is the shell's prompt or another program's. */
static bool has_the_terminal(void)
{
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

static void erase(void *context)
{
    static const char codes[] = "\r" PAGE_ERASE_LINE;
    const meter *m = context;
    if (m->is_drawn && has_the_terminal())
        terminal_put(STDERR_FILENO, codes, strlen(codes));
}

/* The last column stays free, since some terminals wrap as soon as it is filled. */
static void draw(void *context, const char *stage, int percent)
{
    meter *m = context;
    long long seconds = (long long)(vigil_now() - m->began);
    if (seconds < QUIET_SECONDS || !has_the_terminal())
        return;
    m->is_drawn = true;
    page p = screen_page(stderr);
    p.width--;
    fputc('\r', stderr);
    page_line(&p, "eigmux: %s  %s  %s", figure_age(seconds).text, stage,
              percent > 0 ? figure_load(percent / 100.0).text : "");
    fflush(stderr);
}

void meter_start(meter *m, eigmux_problem *problem)
{
    *m = (meter){.began = vigil_now()};
    if (!screen_is_capable(stderr))
        return;
    problem->on_progress = draw;
    problem->context = m;
    cleanup_lock();
    cleanup_add(&m->on_signal, erase, m);
    cleanup_unlock();
}

void meter_stop(meter *m)
{
    cleanup_lock();
    erase(m);
    cleanup_remove(&m->on_signal);
    cleanup_unlock();
}
