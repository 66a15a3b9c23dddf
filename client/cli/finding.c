#include "client/cli/finding.h"

#include "client/cli/terminal.h"

static bool has_failure;

static void print_row(const char *mark, const char *subject, const char *format, va_list arguments)
{
    char prefix[32];
    snprintf(prefix, sizeof prefix, "%-5s %-10s ", mark, subject);
    terminal_print_line(stdout, prefix, format, arguments);
    fflush(stdout);
}

void finding(verdict v, const char *subject, const char *format, ...)
{
    static const char *const marks[] = {"ok", "note", "FAIL"};
    has_failure |= v == VERDICT_FAIL;
    va_list arguments;
    va_start(arguments, format);
    print_row(marks[v], subject, format, arguments);
    va_end(arguments);
}

void remedy(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_row("", "to mend:", format, arguments);
    va_end(arguments);
}

bool findings_have_failure(void)
{
    return has_failure;
}
