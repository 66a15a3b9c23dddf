#include "client/cli/snapshot.h"

#include "proto/vigil.h"

#include <stdlib.h>

/* Room for the clients that come between counting and listing */
enum { SPARE_CLIENTS = 64 };

static int library_fault(fault *f)
{
    return FAIL(f, eigmux_last_status(), "%s", eigmux_last_error());
}

static int fetch_devices(eigmux *mux, snapshot *s, fault *f)
{
    s->devices = calloc((size_t)s->status.devices + 1, sizeof *s->devices);
    if (!s->devices)
        return FAIL(f, EIGMUX_ENOMEM, "not enough memory for the list of devices");
    for (int k = 0; k < s->status.devices; k++) {
        s->devices[k].size = sizeof *s->devices;
        if (eigmux_device(mux, k, &s->devices[k]) != 0)
            return library_fault(f);
    }
    return 0;
}

static int fetch_clients(eigmux *mux, snapshot *s, fault *f)
{
    size_t room, count = (size_t)s->status.connections;
    do {
        room = count + SPARE_CLIENTS;
        free(s->clients);
        s->clients = calloc(room, sizeof *s->clients);
        if (!s->clients)
            return FAIL(f, EIGMUX_ENOMEM, "not enough memory for the list of clients");
        s->clients->size = sizeof *s->clients;
        if (eigmux_clients(mux, s->clients, room, &count) != 0)
            return library_fault(f);
    } while (count > room);
    s->client_count = count;
    return 0;
}

static int fetch(eigmux *mux, bool with_clients, snapshot *s, fault *f)
{
    if (eigmux_status(mux, &s->status) != 0)
        return library_fault(f);
    s->time = vigil_now();
    TRY(fetch_devices(mux, s, f));
    return with_clients ? fetch_clients(mux, s, f) : 0;
}

int snapshot_take(const char *socket, bool with_clients, snapshot *s, fault *f)
{
    *s = (snapshot){.status.size = sizeof s->status};
    eigmux *mux = eigmux_connect(socket);
    if (!mux)
        return library_fault(f);
    int code = fetch(mux, with_clients, s, f);
    eigmux_close(mux);
    return code;
}

void snapshot_free(snapshot *s)
{
    free(s->devices);
    free(s->clients);
    *s = (snapshot){0};
}
