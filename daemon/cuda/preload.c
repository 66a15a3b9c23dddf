#include "daemon/cuda/preload.h"

#include "daemon/cuda/device.h"

enum { MOST_MEMBERS = 64 };

int preload_solve(backend_lane *lane, const route *way, eigmux_type type, int n, int count,
                  fault *f)
{
    request r;
    request_init(&r, METHOD_SOLVE);
    r.type = type;
    r.n = n;
    r.count = count;
    r.arrays[SLOT_A].place = r.arrays[SLOT_W].place = PLACE_BUFFER;
    /* cuSOLVER's route would stop at a B of zeros. */
    r.arrays[SLOT_B].place = way == &cusolver_route ? PLACE_ABSENT : PLACE_BUFFER;
    TRY(request_check(&r, f));
    if (!way->serves(lane, &r))
        return 0;

    size_t bytes;
    int at_once;
    TRY(way->measure(lane, &r, &at_once, &bytes, f));
    const size_t zeros = layout_aligned(request_extent(&r, SLOT_A));
    char *memory;
    TRY(cuda_alloc(lane->device, zeros + bytes, &memory, f));
    int32_t info[MOST_MEMBERS];
    task t = {.request = &r, .workspace = memory + zeros, .info = info};
    for (int slot = 0; slot < SLOTS; slot++)
        if (r.arrays[slot].place == PLACE_BUFFER)
            t.arrays[slot] = (view){memory, r.arrays[slot].ld, r.arrays[slot].stride};
    const int code = way->solve(lane, &t, at_once, f);
    cuda_free(lane->device, memory, zeros + bytes);
    return code;
}
