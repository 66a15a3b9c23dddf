#include "client/cli/options.h"

#include "client/cli/matrix_write.h"
#include "client/cli/terminal.h"
#include "client/eigmux.h"

#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char options_help[] =
    "Usage: eigmux solve A [B] [--vectors FILE] [--itype 1|2|3] [--device N]\n"
    "                    [--index FIRST:LAST] [--value LOW:HIGH] [--no-residual]\n"
    "                    [--backend auto|cuda|cusolver|cpu] [--private]\n"
    "       eigmux run [--backend auto|cuda|cusolver|cpu] [--private] -- PROGRAM [ARG]...\n"
    "       eigmux devices [--json]\n"
    "       eigmux status [--json] [--prometheus]\n"
    "       eigmux top [--delay SECONDS] [--count N]\n"
    "       eigmux doctor [--timeout SECONDS]\n"
    "\n"
    "solve prints the eigenvalues of A x = lambda B x, or without B those of A. The files are\n"
    "Matrix Market or .npy, and - is standard input.\n"
    "run runs an unmodified program, and sends its LAPACK eigenproblems to the daemon.\n"
    "With no daemon up, both start a private one.\n"
    "devices lists the daemon's devices, and status shows what it is doing.\n"
    "top shows the load of each device and client as it changes; q quits.\n"
    "doctor checks the installation, and says how to mend what is wrong.\n"
    "\n"
    "  --vectors FILE  write the eigenvectors as the columns of FILE (.npy or .mtx)\n"
    "  --itype 1|2|3   A x = lambda B x (default), A B x = lambda x, or B A x = lambda x\n"
    "  --index FIRST:LAST\n"
    "                  only these eigenvalues, counted from 1, or from -1 at the top\n"
    "  --value LOW:HIGH\n"
    "                  only those above LOW and up to HIGH; either side may be left out\n"
    "  --no-residual   skip the check, and without --vectors compute no vectors\n"
    "  --device N      solve on this device\n"
    "  --backend NAME  a private daemon's back end; auto by default\n"
    "  --private       start a private daemon even if one is up\n"
    "  --json          print JSON\n"
    "  --prometheus    print metrics in Prometheus's text format\n"
    "  --delay SECONDS the time between top's frames; 1 by default\n"
    "  --count N       print so many frames as plain text, and end\n"
    "  --timeout SECONDS\n"
    "                  how long doctor waits for the daemon; 30 by default\n"
    "  --socket PATH   the daemon's socket, in place of $EIGMUX_SOCKET or the default\n"
    "  -h, --help      print this text\n"
    "  --version       print the version\n";

#define COMMAND_LIST "solve, run, devices, status, top or doctor"
static const char *const command_names[COMMAND_HELP] = {
    [COMMAND_SOLVE] = "solve",   [COMMAND_RUN] = "run", [COMMAND_DEVICES] = "devices",
    [COMMAND_STATUS] = "status", [COMMAND_TOP] = "top", [COMMAND_DOCTOR] = "doctor",
};

enum {
    HELP,
    VERSION,
    SOCKET,
    BACKEND,
    PRIVATE,
    JSON,
    VECTORS,
    ITYPE,
    DEVICE,
    INDEX,
    VALUE,
    NO_RESIDUAL,
    PROMETHEUS,
    DELAY,
    COUNT,
    TIMEOUT,
    OPTION_COUNT
};

#define FOR(name) (1U << COMMAND_##name)
static const struct {
    const char *name;
    bool has_value;
    unsigned commands;
} known[OPTION_COUNT] = {
    [HELP] = {"help", false, ~0U},
    [VERSION] = {"version", false, ~0U},
    [SOCKET] = {"socket", true, ~0U},
    [BACKEND] = {"backend", true, FOR(SOLVE) | FOR(RUN)},
    [PRIVATE] = {"private", false, FOR(SOLVE) | FOR(RUN)},
    [JSON] = {"json", false, FOR(DEVICES) | FOR(STATUS)},
    [VECTORS] = {"vectors", true, FOR(SOLVE)},
    [ITYPE] = {"itype", true, FOR(SOLVE)},
    [DEVICE] = {"device", true, FOR(SOLVE)},
    [INDEX] = {"index", true, FOR(SOLVE)},
    [VALUE] = {"value", true, FOR(SOLVE)},
    [NO_RESIDUAL] = {"no-residual", false, FOR(SOLVE)},
    [PROMETHEUS] = {"prometheus", false, FOR(STATUS)},
    [DELAY] = {"delay", true, FOR(TOP)},
    [COUNT] = {"count", true, FOR(TOP)},
    [TIMEOUT] = {"timeout", true, FOR(DOCTOR)},
};

/* What getopt_long returns for a word that is no option, and for the first of `known` */
enum { WORD = 1, FIRST_LONG = UCHAR_MAX + 1 };
enum { KEPT_WORDS = 3 };

typedef struct line {
    bool given[OPTION_COUNT];
    const char *words[KEPT_WORDS]; /* the command and its operands */
    int word_count;
} line;

static bool parse_integer(const char *text, long lowest, long highest, int *value)
{
    char *end;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    return end != text && *end == '\0' && number >= lowest && number <= highest;
}

static bool take_seconds(int option, const char *text, double *seconds)
{
    char *end;
    *seconds = strtod(text, &end);
    return (*end == '\0' && *seconds >= 0.01 && *seconds <= 86400) ||
           fail("--%s needs seconds from 0.01 to 86400, not \"%s\"", known[option].name, text);
}

static bool is_backend(const char *name)
{
    return !strcmp(name, "auto") || !strcmp(name, "cuda") || !strcmp(name, "cusolver") ||
           !strcmp(name, "cpu");
}

static bool take_value(int option, const char *value, options *o)
{
    switch (option) {
    case SOCKET:
        o->socket = value;
        return *value || fail("--socket needs a path");
    case BACKEND:
        o->backend = value;
        return is_backend(value) ||
               fail("--backend needs auto, cuda, cusolver or cpu, not \"%s\"", value);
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
    case INDEX:
        return spectrum_parse_index(value, &o->spectrum);
    case VALUE:
        return spectrum_parse_value(value, &o->spectrum);
    case COUNT:
        return parse_integer(value, 1, INT_MAX, &o->count) ||
               fail("--count needs a number from 1 up, not \"%s\"", value);
    case DELAY:
        return take_seconds(option, value, &o->delay);
    case TIMEOUT:
        return take_seconds(option, value, &o->timeout);
    default:
        return true;
    }
}

static bool refuse_option(int code, const char *word)
{
    if (code == ':')
        return fail("%s needs a value", word);
    if (optopt >= FIRST_LONG)
        return fail("--%s takes no value", known[optopt - FIRST_LONG].name);
    return optopt ? fail("unknown option -%c", optopt) : fail("unknown option %s", word);
}

static bool is_run(const line *l)
{
    return l->word_count > 0 && strcmp(l->words[0], command_names[COMMAND_RUN]) == 0;
}

/* Returns false where the program of `run` begins: what follows that word is the program's. */
static bool take_word(char **word, line *l, options *o)
{
    if (is_run(l)) {
        o->program = word;
        return false;
    }
    if (l->word_count < KEPT_WORDS)
        l->words[l->word_count] = *word;
    l->word_count++;
    return true;
}

static bool scan(int argc, char **argv, line *l, options *o)
{
    struct option table[OPTION_COUNT + 1] = {0};
    for (int k = 0; k < OPTION_COUNT; k++)
        table[k] = (struct option){known[k].name, known[k].has_value, NULL, FIRST_LONG + k};
    for (int code; (code = getopt_long(argc, argv, "-:h", table, NULL)) != -1;) {
        if (code == '?' || code == ':')
            return refuse_option(code, argv[optind - 1]);
        if (code == WORD) {
            if (!take_word(&argv[optind - 1], l, o))
                return true;
            continue;
        }
        int option = code == 'h' ? HELP : code - FIRST_LONG;
        l->given[option] = true;
        if (option == HELP || option == VERSION)
            return true;
        if (!take_value(option, optarg, o))
            return false;
    }
    while (optind < argc && take_word(&argv[optind], l, o))
        optind++;
    return true;
}

static bool take_command(const line *l, options *o)
{
    if (l->word_count == 0)
        return fail("a command is needed: " COMMAND_LIST);
    while (o->command < COMMAND_HELP && strcmp(l->words[0], command_names[o->command]) != 0)
        o->command++;
    if (o->command == COMMAND_HELP)
        return fail("unknown command \"%s\": it can be " COMMAND_LIST, l->words[0]);
    for (int k = 0; k < OPTION_COUNT; k++)
        if (l->given[k] && !(known[k].commands & 1U << o->command))
            return fail("--%s is not for %s", known[k].name, l->words[0]);
    return true;
}

static bool are_apart(const line *l, int one, int other)
{
    return !l->given[one] || !l->given[other] ||
           fail("--%s and --%s exclude each other", known[one].name, known[other].name);
}

static bool take_flags(const line *l, options *o)
{
    o->private = l->given[PRIVATE];
    o->json = l->given[JSON];
    o->prometheus = l->given[PROMETHEUS];
    o->no_residual = l->given[NO_RESIDUAL];
    return are_apart(l, PRIVATE, SOCKET) && are_apart(l, INDEX, VALUE) &&
           are_apart(l, JSON, PROMETHEUS);
}

static const char *input_path(const char *word)
{
    return strcmp(word, "-") == 0 ? "/dev/stdin" : word;
}

static bool take_files(const line *l, options *o)
{
    int count = l->word_count - 1;
    if (count < 1 || count > 2)
        return fail("solve needs one or two files, A and B, and got %d", count);
    o->a = input_path(l->words[1]);
    o->b = count == 2 ? input_path(l->words[2]) : NULL;
    if (o->b && strcmp(l->words[1], "-") == 0 && strcmp(l->words[2], "-") == 0)
        return fail("only one of A and B can be standard input: give the other as <(COMMAND)");
    return o->itype <= 1 || o->b || fail("--itype %d needs a second matrix, B", o->itype);
}

static bool take_operands(const line *l, options *o)
{
    if (o->command == COMMAND_SOLVE)
        return take_files(l, o);
    if (o->command == COMMAND_RUN)
        return o->program || fail("run needs a program");
    return l->word_count == 1 ||
           fail("%s takes no argument, and got \"%s\"", l->words[0], l->words[1]);
}

bool options_parse(int argc, char **argv, options *o)
{
    *o = (options){.device = EIGMUX_ANY_DEVICE, .timeout = 30, .delay = 1};
    line l = {0};
    if (!scan(argc, argv, &l, o))
        return false;
    if (l.given[HELP] || l.given[VERSION]) {
        o->command = l.given[HELP] ? COMMAND_HELP : COMMAND_VERSION;
        return true;
    }
    return take_command(&l, o) && take_flags(&l, o) && take_operands(&l, o);
}
