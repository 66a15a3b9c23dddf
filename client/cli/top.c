#include "client/cli/top.h"

#include "client/cli/screen.h"
#include "client/cli/terminal.h"
#include "client/cli/view.h"
#include "proto/vigil.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

enum { PLAIN_WIDTH = 80, PATIENCE_SECONDS = 2 };

typedef struct history {
    snapshot before, now;
} history;

/* The daemon is asked on a thread, so that the keys work while it does not answer. */
typedef struct inquiry {
    const char *socket;
    pthread_t thread;
    bool is_open;
    double began;
    snapshot answer;
    fault failure; /* its code is 0 after a success */
} inquiry;

static void history_add(history *h, snapshot *next)
{
    snapshot_free(&h->before);
    h->before = h->now;
    h->now = *next;
    *next = (snapshot){0};
}

static void history_clear(history *h)
{
    snapshot_free(&h->before);
    snapshot_free(&h->now);
}

static bool sample(const options *o, history *h)
{
    snapshot next;
    fault f;
    int code = snapshot_take(o->socket, true, &next, &f);
    history_add(h, &next);
    return code == 0 || fail("%s", f.message);
}

static void pause_for(double seconds)
{
    struct timespec left = {(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static bool print_frames(const options *o, history *h)
{
    for (int frame = 0; frame < (o->count ? o->count : 1); frame++) {
        pause_for(o->delay);
        if (!sample(o, h))
            return false;
        fputs(frame ? "\n" : "", stdout);
        view_draw(&(page){.stream = stdout, .width = PLAIN_WIDTH, .height = INT_MAX}, &h->before,
                  &h->now, "");
        if (!terminal_flush())
            return false;
    }
    return true;
}

static void *inquire(void *context)
{
    inquiry *q = context;
    q->failure.code = snapshot_take(q->socket, true, &q->answer, &q->failure);
    screen_wake();
    return NULL;
}

static void begin_inquiry(inquiry *q)
{
    q->began = vigil_now();
    q->is_open = pthread_create(&q->thread, NULL, inquire, q) == 0;
}

/* Returns the failure, if it was one. The last figures are then not worth showing. */
static fault end_inquiry(inquiry *q, history *h)
{
    pthread_join(q->thread, NULL);
    q->is_open = false;
    history_add(h, &q->answer);
    if (q->failure.code == 0)
        return (fault){0};
    history_clear(h);
    return q->failure;
}

static bool draw(const history *h, const inquiry *q, const fault *failure)
{
    double silence = q->is_open ? vigil_now() - q->began : 0;
    cell warning = {""};
    if (silence >= PATIENCE_SECONDS)
        warning = cell_of("NO ANSWER from the daemon for %.0f s", floor(silence));
    else if (failure->code)
        warning = cell_of("Waiting for the daemon; q quits");
    page p = screen_begin();
    view_draw(&p, &h->before, &h->now, warning.text);
    if (failure->code)
        page_paragraph(&p, failure->message);
    return screen_end(&p);
}

/* The inquiry is static, since one that is open at the end is left to its thread. */
static bool show_live(const options *o, history *h)
{
    static inquiry q;
    q = (inquiry){.socket = o->socket, .began = vigil_now()};
    fault failure = {0};
    if (!screen_open())
        return false;
    screen_event event = SCREEN_NOTHING;
    while (event != SCREEN_QUIT && draw(h, &q, &failure)) {
        if (!q.is_open && vigil_now() >= q.began + o->delay)
            begin_inquiry(&q);
        event = screen_wait(q.is_open ? 1 : q.began + o->delay - vigil_now());
        if (event == SCREEN_WOKEN)
            failure = end_inquiry(&q, h);
    }
    int error = errno;
    screen_close();
    return event == SCREEN_QUIT || fail("cannot write to the terminal: %s", strerror(error));
}

bool top_show(const options *o)
{
    history h = {0};
    bool is_live = !o->count && screen_is_capable(stdout);
    bool shown = sample(o, &h) && (is_live ? show_live(o, &h) : print_frames(o, &h));
    history_clear(&h);
    return shown;
}
