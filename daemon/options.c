#include "daemon/options.h"

#include "daemon/log.h"
#include "proto/eigmux_types.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { EXIT_USAGE = 2, DEFAULT_WATCHDOG_SECONDS = 30, DEFAULT_KEEP_SECONDS = 30 };

static const char usage[] =
    "Usage: eigmuxd [--socket PATH] [--backend auto|cuda|cusolver|cpu] [--devices LIST]\n"
    "               [--limit NAME=NUMBER]... [--watchdog SECONDS] [--keep SECONDS]\n"
    "Serves eigenproblems and vector adds on a Unix socket, in the foreground.\n"
    "\n"
    "  --socket PATH   where to listen; by default the socket that systemd passes,\n"
    "                  else $EIGMUX_SOCKET, else the user's own\n"
    "  --backend auto  the GPU, with tiny jobs on the CPU; the CPU alone where the\n"
    "                  machine has no NVIDIA GPU (the default)\n"
    "  --backend cuda  every job on the GPU\n"
    "  --backend cusolver\n"
    "                  every job on the GPU, and every solve by cuSOLVER\n"
    "  --backend cpu   every job on the CPU, with LAPACK\n"
    "  --devices LIST  CUDA's numbers of the GPUs to use, such as 0,2; by default all\n"
    "  --limit NAME=NUMBER\n"
    "                  what each user may hold: connections, jobs, descriptors or\n"
    "                  handles; or bytes, such as 8G, of messages, mapped, pinned or device\n"
    "  --watchdog SECONDS\n"
    "                  restart the serving process when it has been frozen, or a job\n"
    "                  overdue, for this long; 30 by default, and 0 for never\n"
    "  --keep SECONDS  give back the GPU memory that no job has needed for this long;\n"
    "                  30 by default\n"
    "  --help, --version\n";

static _Noreturn void refuse(const char *problem, const char *text)
{
    log_line(LOG_ERR, "%s \"%s\"; see eigmuxd --help", problem, text);
    exit(EXIT_USAGE);
}

static void parse_devices(options *o, const char *list)
{
    bool seen[WIRE_DEVICES] = {false};
    o->device_count = 0;
    for (const char *item = list;;) {
        char *end;
        const long device = strtol(item, &end, 10);
        if (!isdigit((unsigned char)*item) || device >= WIRE_DEVICES || seen[device] ||
            (*end != ',' && *end != '\0'))
            refuse("--devices takes distinct numbers with commas between them, not", list);
        seen[device] = true;
        o->devices[o->device_count++] = (int)device;
        if (*end == '\0')
            return;
        item = end + 1;
    }
}

static const char *parse_backend(const char *name)
{
    if (strcmp(name, "auto") != 0 && strcmp(name, "cuda") != 0 && strcmp(name, "cpu") != 0 &&
        strcmp(name, "cusolver") != 0 && !strchr(name, '/'))
        refuse("--backend takes auto, cuda, cusolver or cpu, not", name);
    return name;
}

/* 0, or from 0.1 to a million. Anything else gives -1. */
static double seconds_in(const char *text)
{
    char *end;
    const double seconds = strtod(text, &end);
    return end != text && !*end && (seconds == 0 || (seconds >= 0.1 && seconds <= 1e6)) ? seconds
                                                                                        : -1;
}

static double parse_watchdog(const char *text)
{
    const double seconds = seconds_in(text);
    if (seconds < 0)
        refuse("--watchdog takes 0, or seconds from 0.1 to a million, not", text);
    return seconds;
}

static double parse_keep(const char *text)
{
    const double seconds = seconds_in(text);
    if (!(seconds > 0))
        refuse("--keep takes seconds from 0.1 to a million, not", text);
    return seconds;
}

uint64_t options_tick_ms(const options *o)
{
    return o->watchdog > 0 ? MIN((uint64_t)(o->watchdog * 1000 / 8), (uint64_t)1000) : 1000;
}

void options_parse(options *o, int argc, char **argv)
{
    static const struct option known[] = {
        {"socket", required_argument, NULL, 's'},     {"backend", required_argument, NULL, 'b'},
        {"devices", required_argument, NULL, 'd'},    {"limit", required_argument, NULL, 'l'},
        {"watchdog", required_argument, NULL, 'w'},   {"keep", required_argument, NULL, 'k'},
        {&OPTION_SERVING[2], no_argument, NULL, 'S'}, {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},          {0},
    };
    *o = (options){
        .backend = "auto", .watchdog = DEFAULT_WATCHDOG_SECONDS, .keep = DEFAULT_KEEP_SECONDS};
    for (int letter; (letter = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        switch (letter) {
        case 's':
            o->socket = optarg;
            break;
        case 'b':
            o->backend = parse_backend(optarg);
            break;
        case 'd':
            parse_devices(o, optarg);
            break;
        case 'l':
            if (!limit_parse(optarg, o->limits))
                refuse("--limit takes a limit's name, = and a positive number, not", optarg);
            break;
        case 'w':
            o->watchdog = parse_watchdog(optarg);
            break;
        case 'k':
            o->keep = parse_keep(optarg);
            break;
        case 'S':
            o->serving = true;
            break;
        case 'h':
        case 'v':
            fputs(letter == 'h' ? usage : "eigmuxd " EIGMUX_VERSION "\n", stdout);
            exit(EXIT_SUCCESS);
        default:
            refuse(letter == ':' ? "a value is missing after" : "unknown option", argv[optind - 1]);
        }
    }
    if (optind < argc)
        refuse("unexpected argument", argv[optind]);
}
