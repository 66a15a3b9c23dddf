#include "daemon/ledger.h"

#include "daemon/log.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static ledger *inherited;
static _Thread_local post *own;

static int map(int fd, ledger **l, fault *f)
{
    *l = mmap(NULL, sizeof **l, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (*l == MAP_FAILED)
        return FAIL(f, EIGMUX_ENOMEM, "cannot map the supervisor's memory: %s", strerror(errno));
    return 0;
}

int ledger_create(ledger **l, int *fd, fault *f)
{
    *fd = memfd_create("eigmuxd-ledger", MFD_CLOEXEC);
    if (*fd < 0 || ftruncate(*fd, sizeof **l) != 0)
        return FAIL(f, EIGMUX_ENOMEM, "cannot make shared memory: %s", strerror(errno));
    return map(*fd, l, f);
}

int ledger_inherit(int fd, ledger **l, fault *f)
{
    /* A new release may have been installed under a running supervisor. */
    if (lseek(fd, 0, SEEK_END) != (off_t)sizeof **l)
        return FAIL(f, EIGMUX_EPROTOCOL, "the supervisor is from another release: restart it");
    TRY(map(fd, l, f));
    close(fd);
    inherited = *l;
    return 0;
}

static bool has_job(const post *p)
{
    return p->turn % 2 == 1 && p->job.key != 0;
}

bool ledger_has_job(const ledger *l)
{
    bool found = false;
    for (int i = 0; i < l->post_count; i++)
        found |= has_job(&l->posts[i]);
    return found;
}

void ledger_review(ledger *l, double now)
{
    static mark running[LEDGER_POSTS];
    crash last = {.running = running, .faulted = l->faulted};
    for (int i = 0; i < l->post_count; i++) {
        if (has_job(&l->posts[i])) {
            if (l->accused == i + 1)
                last.accused = &running[last.count];
            running[last.count++] = l->posts[i].job;
        }
        l->posts[i].turn += l->posts[i].turn % 2;
    }
    l->post_count = l->accused = 0;
    const mark *culprit = blame_review(&l->casebook, &last, now);
    if (culprit)
        log_line(LOG_WARNING, "a job of process %d (user %u) has failed alone, and is refused",
                 culprit->pid, culprit->uid);
}

static void advance(post *p)
{
    atomic_store_explicit(&p->turn, p->turn + 1, memory_order_release);
}

void ledger_enter(const mark *job, double allowance)
{
    if (!own)
        own = &inherited->posts[inherited->post_count++];
    own->job = job ? *job : (mark){0};
    atomic_store_explicit(&own->allowance, allowance, memory_order_relaxed);
    advance(own);
}

void ledger_leave(void)
{
    advance(own);
}

void ledger_accuse(void)
{
    int nobody = 0;
    if (own)
        atomic_compare_exchange_strong(&inherited->accused, &nobody,
                                       (int)(own - inherited->posts) + 1);
}
