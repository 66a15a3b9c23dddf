#include "client/cli/doctor.h"

#include "client/cli/choice.h"
#include "client/cli/knock.h"
#include "client/cli/private_daemon.h"
#include "client/cli/terminal.h"
#include "proto/address.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct probe {
    char socket[PATH_MAX];
    bool is_named;
    fault outcome;
    eigmux_status_info status;
} probe;

static bool is_system_socket(const probe *p)
{
    return strcmp(p->socket, ADDRESS_SYSTEM) == 0;
}

/* Only a solve takes a deadline, and only the thread's own connection is opened within it. */
static void try_daemon(probe *p, double timeout)
{
    double a = 1, w;
    eigmux_problem tiny = {
        .size = sizeof tiny, .n = 1, .a.host = &a, .w.host = &w, .deadline = timeout};
    p->status.size = sizeof p->status;
    p->outcome.code = eigmux_solve(NULL, &tiny);
    if (p->outcome.code == 0)
        p->outcome.code = eigmux_status(NULL, &p->status);
    fault_describe(&p->outcome, "%s", eigmux_last_error());
}

/* The library does not say which socket it took, so this follows its order. */
static void find_daemon(const options *o, probe *p)
{
    const char *named = choice_named_socket(o);
    p->is_named = named != NULL;
    address_of_user(p->socket);
    if (named || (!knock(p->socket) && access(ADDRESS_SYSTEM, F_OK) == 0))
        snprintf(p->socket, sizeof p->socket, "%s", named ? named : ADDRESS_SYSTEM);
    if (o->socket)
        setenv("EIGMUX_SOCKET", o->socket, 1);
    try_daemon(p, o->timeout);
}

static void judge_daemon(const probe *p, bool has_gpu)
{
    const eigmux_status_info *status = &p->status;
    const char *restart =
        is_system_socket(p) ? "sudo systemctl restart eigmux.service" : "start eigmuxd afresh";
    finding(VERDICT_OK, "socket", "%s: eigmuxd %s, back end %s, up for %lld s", p->socket,
            status->version, status->backend, (long long)status->uptime_seconds);
    if (strcmp(status->version, EIGMUX_VERSION) != 0) {
        finding(VERDICT_NOTE, "socket", "this command is version " EIGMUX_VERSION);
        remedy("%s", restart);
    }
    if (has_gpu && strcmp(status->backend, "cpu") == 0) {
        finding(VERDICT_NOTE, "socket", "the daemon serves from the CPU, though there is a GPU");
        remedy("%s, without --backend cpu", restart);
    }
}

static void judge_absence(const probe *p)
{
    bool is_stale = access(p->socket, F_OK) == 0;
    if (!is_stale && !p->is_named) {
        finding(VERDICT_NOTE, "socket",
                "no daemon is up; `eigmux run` and `eigmux solve` start "
                "their own, but other programs need one");
        remedy("run `eigmuxd &`, or sudo systemctl enable --now eigmux.socket eigmux.service");
        return;
    }
    finding(VERDICT_FAIL, "socket", "%s", p->outcome.message);
    if (is_system_socket(p))
        remedy("sudo systemctl restart eigmux.socket, and read journalctl -u eigmux");
    else if (p->is_named)
        remedy("start eigmuxd with that --socket, or correct --socket or $EIGMUX_SOCKET");
    else
        remedy("run `eigmuxd &`, which replaces the stale socket");
}

static void judge_failure(const probe *p, double timeout)
{
    const char *log = is_system_socket(p) ? "journalctl -u eigmux" : "the daemon's log";
    if (p->outcome.code == EIGMUX_EDEADLINE) {
        finding(VERDICT_FAIL, "socket", "%s: no answer in %g s", p->socket, timeout);
        remedy("it is warming up, busy or frozen: try a longer --timeout, and read %s", log);
        return;
    }
    finding(VERDICT_FAIL, "socket", "%s", p->outcome.message);
    if (p->outcome.code == EIGMUX_EPROTOCOL)
        remedy("check that it is eigmuxd that listens there, and restart it after an upgrade");
    else if (p->outcome.code != EIGMUX_EACCESS)
        remedy("check --socket or $EIGMUX_SOCKET, and read %s", log);
    else if (eaccess(p->socket, W_OK) == 0)
        remedy("point $XDG_RUNTIME_DIR at a folder of your own, and tell the administrator");
}

static void solve_privately(double timeout)
{
    private_daemon daemon;
    eigmux *mux = private_daemon_start(&daemon, NULL) ? private_daemon_connect(&daemon) : NULL;
    eigmux_status_info status = {.size = sizeof status};
    if (mux && eigmux_status(mux, &status) == 0) {
        finding(VERDICT_OK, "solve", "a private daemon starts, with back end %s", status.backend);
        doctor_check_solve(mux, &status, timeout);
    } else {
        finding(VERDICT_FAIL, "solve", "a private daemon does not start");
        remedy("see the findings above and the cause on stderr; --backend cpu does without a GPU");
    }
    if (mux)
        eigmux_close(mux);
    private_daemon_stop(&daemon);
}

bool doctor_examine(const options *o)
{
    probe p = {0};
    find_daemon(o, &p);
    int code = p.outcome.code;
    bool has_gpu = doctor_check_software(code == 0 ? VERDICT_NOTE : VERDICT_FAIL);
    if (code == 0)
        judge_daemon(&p, has_gpu);
    else if (code == EIGMUX_ENODAEMON)
        judge_absence(&p);
    else
        judge_failure(&p, o->timeout);
    doctor_check_group(p.socket);
    if (code == 0)
        doctor_check_solve(NULL, &p.status, o->timeout);
    else if (code == EIGMUX_ENODAEMON)
        solve_privately(o->timeout);
    else
        finding(VERDICT_NOTE, "solve", "not tried, since the daemon was not reached");
    eigmux_close(NULL);
    return terminal_flush() && !findings_have_failure();
}
