/* The daemon's status and clients, and the list and choice of its devices. */
#include "client/connect.h"
#include "client/last.h"

#include <string.h>

static int ask_after(eigmux *mux, method what, int64_t after, void *result, fault *f)
{
    request r;
    request_init(&r, what);
    r.id = after;
    TRY(connect_enter(&mux, f));
    const int code = channel_call(mux, &r, result, f);
    channel_unlock(mux);
    return code;
}

static int ask(eigmux *mux, method what, void *result, fault *f)
{
    return ask_after(mux, what, UNSET, result, f);
}

/* The structs start with their size, which the caller's keeps. */
static int fill(void *callers, const void *ours, size_t our_size, fault *f)
{
    const size_t size = callers ? *(size_t *)callers : 0;
    if (size < our_size)
        return FAIL(f, EIGMUX_EINVAL, "set the report's `size` to the size of its struct first");
    memcpy(callers, ours, our_size);
    *(size_t *)callers = size;
    return 0;
}

static int get_status(eigmux *mux, eigmux_status_info *status, fault *f)
{
    eigmux_status_info result = {0};
    TRY(ask(mux, METHOD_STATUS, &result, f));
    return fill(status, &result, sizeof result, f);
}

int eigmux_status(eigmux *mux, eigmux_status_info *status)
{
    fault f;
    return last_keep(get_status(mux, status, &f), &f);
}

static int list_clients(eigmux *mux, eigmux_client_info *clients, size_t room, size_t *count,
                        fault *f)
{
    if (!count || (room > 0 && !clients))
        return FAIL(f, EIGMUX_EINVAL, "%s is NULL", count ? "clients" : "count");
    *count = 0;
    for (int64_t after = 0;;) {
        client_list page = {0};
        TRY(ask_after(mux, METHOD_CLIENTS, after, &page, f));
        for (int64_t i = 0; i < page.count; i++, ++*count) {
            if (page.clients[i].id <= after)
                return FAIL(f, EIGMUX_EPROTOCOL, "the daemon's list of clients is out of order");
            after = page.clients[i].id;
            if (*count >= room)
                continue;
            eigmux_client_info *entry = (void *)((char *)clients + *count * clients->size);
            entry->size = clients->size;
            TRY(fill(entry, &page.clients[i], sizeof *entry, f));
        }
        if (page.count < WIRE_CLIENTS)
            return 0;
    }
}

int eigmux_clients(eigmux *mux, eigmux_client_info *clients, size_t room, size_t *count)
{
    fault f;
    return last_keep(list_clients(mux, clients, room, count, &f), &f);
}

static int count_devices(eigmux *mux, int *count, fault *f)
{
    if (!count)
        return FAIL(f, EIGMUX_EINVAL, "count is NULL");
    eigmux_status_info result = {0};
    const int code = ask(mux, METHOD_STATUS, &result, f);
    *count = (int)result.devices;
    return code;
}

int eigmux_device_count(eigmux *mux, int *count)
{
    fault f;
    return last_keep(count_devices(mux, count, &f), &f);
}

static int describe_device(eigmux *mux, int device, eigmux_device_info *info, fault *f)
{
    device_list list = {0};
    TRY(ask(mux, METHOD_DEVICES, &list, f));
    TRY(request_check_device(device, list.count, f));
    return fill(info, &list.devices[device], sizeof *info, f);
}

int eigmux_device(eigmux *mux, int device, eigmux_device_info *info)
{
    fault f;
    return last_keep(describe_device(mux, device, info, &f), &f);
}

static int choose_device(eigmux *mux, int device, fault *f)
{
    if (device != EIGMUX_ANY_DEVICE) {
        int count;
        TRY(count_devices(mux, &count, f));
        TRY(request_check_device(device, count, f));
    }
    TRY(connect_enter(&mux, f));
    mux->device = device == EIGMUX_ANY_DEVICE ? UNSET : device;
    channel_unlock(mux);
    return 0;
}

int eigmux_set_device(eigmux *mux, int device)
{
    fault f;
    return last_keep(choose_device(mux, device, &f), &f);
}
