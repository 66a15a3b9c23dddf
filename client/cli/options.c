#include "client/cli/options.h"

#include "client/cli/matrix_write.h"
#include "client/cli/terminal.h"
#include "client/eigmux.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char options_help[] =
    "Usage: eigmux solve A [B] [OPTION]...\n"
    "       eigmux devices [--json]\n"
    "       eigmux status [--json]\n"
    "\n"
    "solve prints the eigenvalues of A x = lambda B x, or without B those of A. The files are\n"
    "Matrix Market or .npy, and - is standard input. With no daemon up, it starts a private one.\n"
    "devices lists the daemon's devices, and status shows what it is doing.\n"
    "\n"
    "  --vectors FILE  write the eigenvectors as the columns of FILE (.npy or .mtx)\n"
    "  --itype 1|2|3   A x = lambda B x (default), A B x = lambda x, or B A x = lambda x\n"
    "  --device N      solve on this device\n"
    "  --backend NAME  a private daemon's back end: auto (default), cuda or cpu\n"
    "  --json          print JSON\n"
    "  --socket PATH   the daemon's socket, in place of $EIGMUX_SOCKET or the default\n"
    "  -h, --help      print this text\n"
    "  --version       print the version\n";

enum { HELP = 'h', VERSION = UCHAR_MAX + 1, SOCKET, JSON, VECTORS, ITYPE, DEVICE, BACKEND };

static const struct option known[] = {
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {"socket", required_argument, NULL, SOCKET},
    {"json", no_argument, NULL, JSON},
    {"vectors", required_argument, NULL, VECTORS},
    {"itype", required_argument, NULL, ITYPE},
    {"device", required_argument, NULL, DEVICE},
    {"backend", required_argument, NULL, BACKEND},
    {0},
};

static bool parse_integer(const char *text, long lowest, long highest, int *value)
{
    char *end;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    return end != text && *end == '\0' && number >= lowest && number <= highest;
}

static bool take_option(int option, const char *value, options *o)
{
    switch (option) {
    case SOCKET:
        o->socket = value;
        return *value || fail("--socket needs a path");
    case VECTORS:
        o->vectors = value;
        return matrix_writer_for(value) ||
               fail("--vectors needs a name that ends in .npy or .mtx, not \"%s\"", value);
    case ITYPE:
        return parse_integer(value, 1, 3, &o->itype) ||
               fail("--itype needs 1, 2 or 3, not \"%s\"", value);
    case DEVICE:
        return parse_integer(value, 0, INT_MAX - 1, &o->device) ||
               fail("--device needs a number from `eigmux devices`, not \"%s\"", value);
    case BACKEND:
        o->backend = value;
        return !strcmp(value, "auto") || !strcmp(value, "cuda") || !strcmp(value, "cpu") ||
               fail("--backend needs auto, cuda or cpu, not \"%s\"", value);
    default:
        o->json = true;
        return true;
    }
}

static bool refuse_option(int option, const char *word)
{
    if (option == ':')
        return fail("%s needs a value", word);
    if (optopt > 0 && optopt <= UCHAR_MAX && optopt != HELP)
        return fail("unknown option -%c", optopt);
    return fail("unknown option %s", word);
}

static const char *input_path(const char *word)
{
    return strcmp(word, "-") == 0 ? "/dev/stdin" : word;
}

static bool take_solve(int count, char **files, options *o)
{
    o->command = COMMAND_SOLVE;
    if (count < 1 || count > 2)
        return fail("solve needs one or two files, A and B, and got %d", count);
    o->a = input_path(files[0]);
    o->b = count == 2 ? input_path(files[1]) : NULL;
    if (o->itype > 1 && !o->b)
        return fail("--itype %d needs a second matrix, B", o->itype);
    return !o->json || fail("--json is for devices and status");
}

static bool take_command(int count, char **words, options *o)
{
    if (count == 0)
        return fail("a command is needed: solve, devices or status");
    if (strcmp(words[0], "solve") == 0)
        return take_solve(count - 1, words + 1, o);
    if (strcmp(words[0], "devices") == 0)
        o->command = COMMAND_DEVICES;
    else if (strcmp(words[0], "status") == 0)
        o->command = COMMAND_STATUS;
    else
        return fail("unknown command \"%s\": it can be solve, devices or status", words[0]);
    if (count > 1)
        return fail("%s takes no argument, and got \"%s\"", words[0], words[1]);
    if (o->vectors || o->backend || o->itype || o->device != EIGMUX_ANY_DEVICE)
        return fail("--vectors, --itype, --device and --backend are for solve");
    return true;
}

bool options_parse(int argc, char **argv, options *o)
{
    *o = (options){.device = EIGMUX_ANY_DEVICE};
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (option == '?' || option == ':')
            return refuse_option(option, argv[optind - 1]);
        if (option == HELP || option == VERSION) {
            o->command = option == HELP ? COMMAND_HELP : COMMAND_VERSION;
            return true;
        }
        if (!take_option(option, optarg, o))
            return false;
    }
    return take_command(argc - optind, argv + optind, o);
}
