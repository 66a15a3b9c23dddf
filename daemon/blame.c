#include "daemon/blame.h"

#include <math.h>
#include <sys/param.h>

/* Seconds from a restart. Suspects rerun in the order of their likely innocence, so that the others
 * have their answers before the next crash. Which lane met a sticky error first says nothing.
 * Long jobs come after the first suspects, which must wait for whatever has begun. */
static const double PROVEN_WAIT = 0.05, LONG_WAIT = 0.15, UNPROVEN_WAIT = 0.25,
                    OFFENDER_WAIT = 0.45;
static const double LONG_SUSPECT_EXTRA_WAIT = 0.05;
/* Each offence multiplies the pause, so that a loop of faults soon costs the others little. */
static const double FIRST_PAUSE = 1, PAUSE_FACTOR = 4, LONGEST_PAUSE = 256;
/* After this long a suspect that has not come back, and a user's record, are forgotten. */
static const double MEMORY_SECONDS = 900;
/* A kill from outside proves little, but the kernel's for lack of memory would never end. */
enum { MOST_KILLS = 3 };
/* So many crashes that point at a user count as an offence, though no job was proved guilty. */
enum { MOST_DOUBTS = 3 };

/* Never 0. */
static uint64_t digest(const int64_t *parts, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum = (sum ^ (uint64_t)parts[i]) * 0x9e3779b97f4a7c15U;
        sum ^= sum >> 32;
    }
    return sum | (uint64_t)1 << 63;
}

mark blame_mark(uid_t uid, pid_t pid, uid_t owner, const request *r, const history *h)
{
    const int64_t traits[] = {r->method, r->type, r->n, r->count, r->itype, r->jobz, r->range};
    const uint64_t kind = digest(traits, COUNT_OF(traits));
    const int64_t identity[] = {(int64_t)kind, pid, r->tag};
    return (mark){.key = digest(identity, COUNT_OF(identity)),
                  .shape = kind,
                  .uid = uid,
                  .pid = pid,
                  .party = uid == owner ? -1 - (int64_t)pid : (int64_t)uid,
                  .proven = h->shapes[kind % BLAME_SHAPES] == kind};
}

void blame_remember(history *h, const mark *job)
{
    h->shapes[job->shape % BLAME_SHAPES] = job->shape;
}

static suspect *find_suspect(casebook *book, const mark *job, bool rerunning)
{
    for (suspect *s = book->suspects; s < book->suspects + book->suspect_count; s++)
        if (s->job.key == job->key && s->job.uid == job->uid && s->rerunning == rerunning)
            return s;
    return NULL;
}

static void drop_suspect(casebook *book, suspect *s)
{
    *s = book->suspects[--book->suspect_count];
}

static suspect *add_suspect(casebook *book, const mark *job)
{
    if (book->suspect_count == BLAME_SUSPECTS) {
        suspect *oldest = book->suspects;
        for (suspect *s = oldest; s < book->suspects + BLAME_SUSPECTS; s++)
            if (s->expires < oldest->expires)
                oldest = s;
        drop_suspect(book, oldest);
    }
    suspect *added = &book->suspects[book->suspect_count++];
    *added = (suspect){.job = *job};
    return added;
}

static offender *find_offender(casebook *book, int64_t party, double now)
{
    for (offender *o = book->offenders; o < book->offenders + BLAME_OFFENDERS; o++)
        if (o->party == party && o->doubts + o->offences > 0 && now < o->last + MEMORY_SECONDS)
            return o;
    return NULL;
}

static offender *open_record(casebook *book, int64_t party, double now)
{
    offender *record = find_offender(book, party, now);
    if (!record) {
        record = book->offenders;
        for (offender *o = record; o < book->offenders + BLAME_OFFENDERS; o++)
            if (o->last < record->last)
                record = o;
        *record = (offender){.party = party};
    }
    record->last = now;
    return record;
}

static void pause_party(casebook *book, offender *o, double now)
{
    o->doubts = 0;
    o->paused_until = now + fmin(FIRST_PAUSE * pow(PAUSE_FACTOR, o->offences++), LONGEST_PAUSE);
    book->calm_from = MAX(book->calm_from, o->paused_until);
}

/* The crashes are explained, so nobody else is under suspicion. */
static void convict(casebook *book, suspect *culprit, double now)
{
    culprit->guilty = true;
    culprit->expires = now + MEMORY_SECONDS;
    pause_party(book, open_record(book, culprit->job.party, now), now);
    for (int i = book->suspect_count - 1; i >= 0; i--)
        if (!book->suspects[i].guilty)
            drop_suspect(book, &book->suspects[i]);
    for (int i = 0; i < BLAME_OFFENDERS; i++)
        book->offenders[i].doubts = 0;
}

static suspect *find_culprit(casebook *book, const mark *job, bool faulted)
{
    suspect *s = job && job->alone ? find_suspect(book, job, true) : NULL;
    return s && (faulted || ++s->kills == MOST_KILLS) ? s : NULL;
}

/* A client that never sends a job twice must not escape. It shows as the only user at work, or as
 * one whose suspects from earlier crashes have not come back. */
static bool is_doubtful(const casebook *book, const crash *c, int64_t party)
{
    bool only_party = true, absconded = false;
    for (int i = 0; i < c->count; i++)
        only_party &= c->running[i].party == party;
    for (const suspect *s = book->suspects; s < book->suspects + book->suspect_count; s++)
        absconded |= s->job.party == party && !s->rerunning && !s->guilty;
    return only_party || absconded;
}

static void doubt_parties(casebook *book, const crash *c, double now)
{
    for (int i = 0; i < c->count; i++) {
        const int64_t party = c->running[i].party;
        int first = 0;
        while (c->running[first].party != party)
            first++;
        if (first < i || !is_doubtful(book, c, party))
            continue;
        offender *o = open_record(book, party, now);
        if (++o->doubts >= (o->offences > 0 ? 1 : MOST_DOUBTS))
            pause_party(book, o, now);
    }
}

static void suspect_all(casebook *book, const crash *c, double now)
{
    for (const mark *job = c->running; job < c->running + c->count; job++) {
        suspect *s = job->alone ? find_suspect(book, job, true) : NULL;
        if (!s)
            s = add_suspect(book, job);
        const offender *record = find_offender(book, job->party, now);
        s->expires = now + MEMORY_SECONDS;
        s->wait = record && record->offences > 0 ? OFFENDER_WAIT
                  : job->proven && c->count > 1  ? PROVEN_WAIT
                                                 : UNPROVEN_WAIT;
    }
    if (c->count > 0) {
        book->restarted = now;
        book->calm_from = MAX(book->calm_from, now + OFFENDER_WAIT + LONG_SUSPECT_EXTRA_WAIT);
    }
}

static void expire(casebook *book, double now)
{
    for (int i = book->suspect_count - 1; i >= 0; i--)
        if (now > book->suspects[i].expires && !book->suspects[i].rerunning)
            drop_suspect(book, &book->suspects[i]);
}

const mark *blame_review(casebook *book, const crash *c, double now)
{
    expire(book, now);
    const mark *job = c->count == 1 ? c->running : c->accused;
    suspect *culprit = find_culprit(book, job, c->faulted);
    if (culprit) {
        convict(book, culprit, now);
    } else {
        if (c->faulted)
            doubt_parties(book, c, now);
        suspect_all(book, c, now);
    }
    for (int i = 0; i < book->suspect_count; i++)
        book->suspects[i].rerunning = false;
    return culprit ? job : NULL;
}

verdict blame_judge(casebook *book, mark *job, bool is_long, double now)
{
    expire(book, now);
    suspect *s = find_suspect(book, job, false);
    if (s && s->guilty) {
        drop_suspect(book, s);
        return (verdict){.guilty = true};
    }
    job->alone = s != NULL;
    if (s)
        s->rerunning = true;
    if (now >= book->calm_from)
        return (verdict){0};
    const offender *o = find_offender(book, job->party, now);
    const double wait = s ? s->wait + is_long * LONG_SUSPECT_EXTRA_WAIT : is_long * LONG_WAIT;
    return (verdict){.not_before = MAX(book->restarted + wait, o ? o->paused_until : 0)};
}

void blame_acquit(casebook *book, const mark *job)
{
    suspect *s = find_suspect(book, job, true);
    if (s)
        drop_suspect(book, s);
}
