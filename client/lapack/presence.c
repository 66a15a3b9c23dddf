#include "client/lapack/presence.h"

#include "client/eigmux.h"
#include "client/lapack/settings.h"
#include "proto/vigil.h"

#include <math.h>
#include <stdatomic.h>

/* Each pause is this many times as long as the attempt before it, so that attempts take a
 * thousandth of the time. A missing socket is tried every few milliseconds. */
enum { PAUSE_FACTOR = 1000, LONGEST_PAUSE_SECONDS = 3600 };
enum { UNKNOWN = -1 };

static atomic_int known_gpu = UNKNOWN;
static _Atomic verdict pause_reason;
static _Atomic double pause_ends;

void presence_doubt(void)
{
    known_gpu = UNKNOWN;
}

void presence_pause(verdict v, double began)
{
    const double now = vigil_now();
    pause_reason = v;
    pause_ends = now + fmin(PAUSE_FACTOR * (now - began), LONGEST_PAUSE_SECONDS);
    presence_doubt();
}

static verdict ask(const call *c, gpu_kind *gpu)
{
    const double began = vigil_now();
    eigmux_device_info device = {.size = sizeof device};
    const bool answers = eigmux_device(NULL, 0, &device) == 0;
    if (answers && (device.compute_major > 0 || settings_send_all())) {
        *gpu = gain_kind_of(&device);
        known_gpu = (int)*gpu;
        return SOLVED;
    }
    const verdict v = answers ? CPU_DAEMON : NO_DAEMON;
    presence_pause(v, began);
    report_unsent(c, v, answers ? NULL : eigmux_last_error());
    eigmux_close(NULL);
    return v;
}

verdict presence_check(const call *c, gpu_kind *gpu)
{
    const int known = known_gpu;
    if (known == UNKNOWN)
        return vigil_now() < pause_ends ? pause_reason : ask(c, gpu);
    *gpu = (gpu_kind)known;
    return SOLVED;
}
