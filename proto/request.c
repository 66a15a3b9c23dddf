#include "proto/request.h"

#include "proto/wire.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The arguments of ?sygvd, numbered as INFO numbers them. */
enum { BAD_ITYPE = -1, BAD_JOBZ = -2, BAD_UPLO = -3, BAD_N = -4 };
static const struct {
    const char *name, *ld_name;
    int missing, bad_ld;
} solve_slots[SLOTS] = {
    [SLOT_A] = {"a", "lda", -5, -6},
    [SLOT_B] = {"b", "ldb", -7, -8},
    [SLOT_W] = {"w", "ld of w", -9, EIGMUX_EINVAL},
    [SLOT_VECTORS] = {"vectors", "ld of vectors", EIGMUX_EINVAL, EIGMUX_EINVAL},
    [SLOT_FACTOR] = {"factor", "ld of factor", EIGMUX_EINVAL, EIGMUX_EINVAL},
};

void request_init(request *r, method m)
{
    memset(r, 0, sizeof *r);
    r->method = m;
    r->n = r->count = r->device = r->id = UNSET;
    r->itype = 1;
    r->jobz = 'V';
    r->uplo = 'L';
    r->range = 'A';
    for (int slot = 0; slot < SLOTS; slot++)
        r->arrays[slot].ld = r->arrays[slot].stride = UNSET;
}

shape request_shape(const request *r, int slot)
{
    const scalar *type = &scalars[r->type];
    if (r->method != METHOD_SOLVE)
        return (shape){r->method == METHOD_COPY ? 1 : type->size, r->n, 1, 1, 'A'};
    if (slot == SLOT_W)
        return (shape){type->real_size, request_wanted(r), 1, request_members(r), 'A'};
    if (slot == SLOT_VECTORS)
        return (shape){type->size, r->n, request_wanted(r), request_members(r), 'A'};
    return (shape){type->size, r->n, r->n, request_members(r), r->uplo};
}

size_t request_extent(const request *r, int slot)
{
    const shape s = request_shape(r, slot);
    return layout_extent(&s, r->arrays[slot].ld, r->arrays[slot].stride);
}

const char *request_slot_name(const request *r, int slot)
{
    if (r->method == METHOD_COPY)
        return slot == SLOT_FROM ? "the source" : "the destination";
    return r->method == METHOD_ADD && slot == SLOT_C ? "c" : solve_slots[slot].name;
}

/* Not toupper, whose answer depends on the caller's locale. */
static bool capitalize_among(char *letter, const char *allowed)
{
    if (*letter >= 'a' && *letter <= 'z')
        *letter = (char)(*letter - 'a' + 'A');
    return *letter != '\0' && strchr(allowed, *letter);
}

static int check_solve_options(request *r, fault *f)
{
    if ((unsigned)r->type >= SOLVER_TYPES)
        return FAIL(f, EIGMUX_EINVAL, "a solve's type must be real or complex floating point");
    if (r->itype < 1 || r->itype > 3)
        return FAIL(f, BAD_ITYPE, "itype is %" PRId64 ", but must be 1, 2 or 3", r->itype);
    if (!capitalize_among(&r->jobz, "NV"))
        return FAIL(f, BAD_JOBZ, "jobz must be 'N' (values only) or 'V' (vectors too)");
    if (!capitalize_among(&r->uplo, "LU"))
        return FAIL(f, BAD_UPLO, "uplo must be 'L' or 'U'");
    if (!capitalize_among(&r->range, "AIV"))
        return FAIL(f, EIGMUX_EINVAL, "range must be 'A', 'I' or 'V'");
    if (r->count != UNSET && r->count < 0)
        return FAIL(f, EIGMUX_EINVAL, "count is %" PRId64 ", but must be 0 or more", r->count);
    /* A range by value doubles what a reply says of each member. */
    const int most = r->range == 'V' ? WIRE_BATCH_COUNT / 2 : WIRE_BATCH_COUNT;
    if (r->count > most)
        return FAIL(f, EIGMUX_ELIMIT, "count is %" PRId64 ", but a batch holds at most %d problems",
                    r->count, most);
    return 0;
}

static int check_range(const request *r, fault *f)
{
    const bool inside =
        r->n == 0 ? r->il == 1 && r->iu == 0 : 1 <= r->il && r->il <= r->iu && r->iu <= r->n;
    if (r->range == 'I' && !inside)
        return FAIL(f, EIGMUX_EINVAL,
                    "il is %" PRId64 ", iu %" PRId64 " and n %" PRId64
                    ", but range 'I' needs 1 <= il <= iu <= n, or il = 1 and iu = n = 0",
                    r->il, r->iu, r->n);
    if (r->range == 'V' && !(r->vl < r->vu))
        return FAIL(f, EIGMUX_EINVAL, "vl is %g and vu %g, but range 'V' needs vl < vu", r->vl,
                    r->vu);
    return 0;
}

static int check_options(request *r, fault *f)
{
    if (r->method == METHOD_SOLVE)
        TRY(check_solve_options(r, f));
    else if ((unsigned)r->type >= SCALAR_TYPES || scalars[r->type].is_complex)
        return FAIL(f, EIGMUX_EINVAL, "an add's type must be int32, float32 or float64");
    const int bad_n = r->method == METHOD_SOLVE ? BAD_N : EIGMUX_EINVAL;
    if (r->n == UNSET)
        return FAIL(f, bad_n, "%s is missing", r->method == METHOD_COPY ? "bytes" : "n");
    if (r->n < 0)
        return FAIL(f, bad_n, "n is %" PRId64 ", but must be 0 or more", r->n);
    if (!(r->deadline >= 0))
        return FAIL(f, EIGMUX_EINVAL, "the deadline must be 0 (none) or a number of seconds");
    return check_range(r, f);
}

static bool is_required(const request *r, int slot)
{
    if (r->n == 0 || r->count == 0)
        return false;
    return slot == SLOT_A || slot == SLOT_W || (slot == SLOT_B && r->method == METHOD_ADD) ||
           (slot == SLOT_B && r->arrays[SLOT_FACTOR].place != PLACE_ABSENT);
}

static int too_large(const request *r, int slot, fault *f)
{
    return FAIL(f, EIGMUX_ELIMIT, "%s is too large for any memory (n is %" PRId64 ")",
                request_slot_name(r, slot), r->n);
}

static int check_layout(request *r, int slot, fault *f)
{
    operand *o = &r->arrays[slot];
    const shape s = request_shape(r, slot);
    const char *name = request_slot_name(r, slot);
    const int64_t least_ld = s.rows > 1 ? s.rows : 1;
    if (o->ld == UNSET || r->method != METHOD_SOLVE || slot == SLOT_W)
        o->ld = least_ld;
    if (o->ld < least_ld)
        return FAIL(f, solve_slots[slot].bad_ld, "%s is %" PRId64 ", but must be at least %" PRId64,
                    solve_slots[slot].ld_name, o->ld, least_ld);

    int64_t member;
    if (__builtin_mul_overflow(o->ld, s.columns, &member))
        return too_large(r, slot, f);
    if (o->stride == UNSET || s.count <= 1)
        o->stride = member;
    if (r->n > 0 && o->stride < member - (o->ld - s.rows))
        return FAIL(f, EIGMUX_EINVAL, "the stride of %s is %" PRId64 ", so its members overlap",
                    name, o->stride);
    if (o->place != PLACE_ABSENT && request_extent(r, slot) == SIZE_MAX)
        return too_large(r, slot, f);
    if (o->offset < 0)
        return FAIL(f, EIGMUX_EINVAL, "the offset of %s is out of range", name);
    return 0;
}

int request_check(request *r, fault *f)
{
    TRY(check_options(r, f));
    for (int slot = 0; slot < SLOTS; slot++) {
        if (r->arrays[slot].place == PLACE_ABSENT && is_required(r, slot))
            return FAIL(f, r->method == METHOD_SOLVE ? solve_slots[slot].missing : EIGMUX_EINVAL,
                        "%s is missing", request_slot_name(r, slot));
        TRY(check_layout(r, slot, f));
    }
    if (r->method == METHOD_SOLVE && r->jobz == 'N')
        r->arrays[SLOT_VECTORS].place = PLACE_ABSENT;
    return 0;
}

static int check_outputs_apart(const request *r, const view arrays[SLOTS], fault *f)
{
    for (int one = SLOT_FIRST_OUTPUT; one < SLOTS; one++) {
        for (int other = one + 1; arrays[one].data && other < SLOTS; other++) {
            const shape one_shape = request_shape(r, one), other_shape = request_shape(r, other);
            if (arrays[other].data &&
                layout_overlap(arrays[one], &one_shape, arrays[other], &other_shape))
                return FAIL(f, EIGMUX_EINVAL, "the outputs %s and %s overlap",
                            request_slot_name(r, one), request_slot_name(r, other));
        }
    }
    return 0;
}

static int check_members_apart(const request *r, const view arrays[SLOTS], fault *f)
{
    for (int in = 0; request_members(r) > 1 && in < SLOT_FIRST_OUTPUT; in++) {
        for (int out = SLOT_FIRST_OUTPUT; arrays[in].data && out < SLOTS; out++) {
            const shape in_shape = request_shape(r, in), out_shape = request_shape(r, out);
            if (arrays[out].data && layout_crosses(arrays[in], &in_shape, arrays[out], &out_shape))
                return FAIL(f, EIGMUX_EINVAL, "%s overlaps %s of another member of the batch",
                            request_slot_name(r, out), request_slot_name(r, in));
        }
    }
    return 0;
}

int request_check_overlap(const request *r, const view arrays[SLOTS], fault *f)
{
    if (r->method == METHOD_SOLVE) {
        TRY(check_outputs_apart(r, arrays, f));
        return check_members_apart(r, arrays, f);
    }
    if (!arrays[SLOT_C].data)
        return 0;
    const uintptr_t output = (uintptr_t)arrays[SLOT_C].data;
    for (int slot = 0; slot < SLOT_FIRST_OUTPUT; slot++) {
        const uintptr_t input = (uintptr_t)arrays[slot].data;
        const size_t distance = input > output ? input - output : output - input;
        if (input && distance > 0 && distance < request_extent(r, slot))
            return FAIL(f, EIGMUX_EINVAL, "%s overlaps %s without being the same array",
                        request_slot_name(r, SLOT_C), request_slot_name(r, slot));
    }
    return 0;
}

int request_check_bounds(const request *r, int slot, size_t size, fault *f)
{
    const operand *o = &r->arrays[slot];
    const char *name = request_slot_name(r, slot);
    const size_t offset = (size_t)o->offset, extent = request_extent(r, slot);
    const size_t alignment = r->method == METHOD_COPY ? 1 : scalars[r->type].real_size;
    if (offset > size || extent > size - offset)
        return FAIL(f, EIGMUX_EINVAL, "%s needs %zu bytes from offset %zu, but its %s has %zu",
                    name, extent, offset, o->place == PLACE_REGION ? "region" : "device buffer",
                    size);
    if (offset % alignment != 0)
        return FAIL(f, EIGMUX_EINVAL, "%s is not aligned to %zu bytes", name, alignment);
    return 0;
}

int request_check_device(int64_t device, int64_t device_count, fault *f)
{
    if (device < 0 || device >= device_count)
        return FAIL(f, EIGMUX_EINVAL,
                    "there is no device %" PRId64 ": the daemon has %" PRId64
                    ", numbered from 0; see `eigmux devices`",
                    device, device_count);
    return 0;
}

int request_check_order(const request *r, int64_t max_order, fault *f)
{
    if (r->method == METHOD_SOLVE && r->n > max_order)
        return FAIL(f, EIGMUX_ELIMIT,
                    "the problem is too big: n is %" PRId64
                    ", and this daemon's solver is limited to %" PRId64,
                    r->n, max_order);
    return 0;
}

int request_explain(const request *r, int64_t member, int info, fault *f)
{
    char where[64] = "";
    if (r->count != UNSET)
        snprintf(where, sizeof where, "in problem %" PRId64 " of %" PRId64 ", ", member + 1,
                 r->count);
    if (info == EIGMUX_ENONFINITE)
        return FAIL(f, info, "%sthe input holds NaN or Inf, or the result overflows %s", where,
                    scalars[r->type].name);
    if (request_is_indefinite(r, info))
        return FAIL(f, info,
                    "%sB is not positive definite: its leading minor of order %" PRId64
                    " is not positive (INFO = %d)",
                    where, info - r->n, info);
    return FAIL(f, info, "%sthe eigensolver did not converge (INFO = %d)", where, info);
}
