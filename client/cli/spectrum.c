#include "client/cli/spectrum.h"

#include "client/cli/decimal.h"
#include "client/cli/terminal.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* These two leave the default where the text is empty. */

static bool parse_index(span text, int64_t *index)
{
    if (text.at == text.end)
        return true;
    char *end;
    errno = 0;
    *index = strtoll(text.at, &end, 10);
    return end == text.end && errno == 0 && *index != 0;
}

/* strtod knows inf, and decimal_parse knows 1d-3. */
static bool parse_bound(span text, double *bound)
{
    decimal number;
    char *end;
    if (text.at == text.end)
        return true;
    decimal_prepare();
    if (decimal_parse(text, &number) == text.end) {
        *bound = number.value;
        return true;
    }
    *bound = strtod(text.at, &end);
    return end == text.end && !isnan(*bound);
}

/* With no colon, both sides are the whole text. */
static void split(const char *text, span *left, span *right)
{
    const char *colon = strchrnul(text, ':');
    *left = (span){text, colon};
    *right = *colon ? (span){colon + 1, colon + strlen(colon)} : *left;
}

bool spectrum_parse_index(const char *text, spectrum *s)
{
    span first, last;
    split(text, &first, &last);
    *s = (spectrum){.range = 'I', .first = 1, .last = -1};
    if (!*text || !parse_index(first, &s->first) || !parse_index(last, &s->last))
        return fail("--index needs FIRST:LAST, counted from 1 or from -1 at the top, not \"%s\"",
                    text);
    return (s->first < 0) != (s->last < 0) || s->first <= s->last ||
           fail("--index %s is empty: FIRST is above LAST", text);
}

bool spectrum_parse_value(const char *text, spectrum *s)
{
    span low, high;
    split(text, &low, &high);
    *s = (spectrum){.range = 'V', .low = -INFINITY, .high = INFINITY};
    if (!strchr(text, ':') || !parse_bound(low, &s->low) || !parse_bound(high, &s->high))
        return fail("--value needs LOW:HIGH, such as -0.5:2e3, not \"%s\"", text);
    return s->low < s->high || fail("--value %s is empty: LOW must be below HIGH", text);
}

static int64_t from_bottom(int64_t index, int64_t n)
{
    return index < 0 ? index + n + 1 : index;
}

bool spectrum_count(const spectrum *s, int64_t n, int64_t *count)
{
    int64_t first = from_bottom(s->first, n), last = from_bottom(s->last, n);
    if (s->range == 'I' && (first < 1 || first > last || last > n))
        return fail("--index %lld:%lld is not among the %lld eigenvalues of this problem",
                    (long long)s->first, (long long)s->last, (long long)n);
    *count = s->range == 'I' ? last - first + 1 : n;
    return true;
}

void spectrum_apply(const spectrum *s, eigmux_problem *problem)
{
    problem->range = s->range;
    problem->il = from_bottom(s->first, problem->n);
    problem->iu = from_bottom(s->last, problem->n);
    problem->vl = s->low;
    problem->vu = s->high;
}
