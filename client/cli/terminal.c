#include "client/cli/terminal.h"

#include "client/eigmux.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static void do_nothing(__attribute__((unused)) int number)
{
}

/* Unlike SIG_IGN, a handler is not inherited by a program that we run. */
static void survive(int number)
{
    if (signal(number, do_nothing) == SIG_IGN)
        signal(number, SIG_IGN);
}

void terminal_prepare(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
    survive(SIGPIPE);
    survive(SIGXFSZ);
    setvbuf(stderr, NULL, _IOLBF, 0);
}

static void print_escaped(FILE *stream, const char *text)
{
    for (size_t left = strlen(text), length; left > 0; text += length, left -= length) {
        wchar_t character;
        length = mbrtowc(&character, text, left, &(mbstate_t){0});
        if (length <= left && iswprint((wint_t)character)) {
            fwrite(text, 1, length, stream);
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
    }
}

/* The user's locale says what is printable, and must affect nothing else. */
void terminal_print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    locale_t users = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    locale_t ours = uselocale(users);
    fputs(prefix, stream);
    print_escaped(stream, text ? text : strerror(ENOMEM));
    fputc('\n', stream);
    uselocale(ours);
    if (users)
        freelocale(users);
    free(text);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    terminal_print_line(stderr, "eigmux: ", format, arguments);
    va_end(arguments);
}

bool fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    terminal_print_line(stderr, "eigmux: ", format, arguments);
    va_end(arguments);
    return false;
}

bool fail_in_library(void)
{
    return fail("%s", eigmux_last_error());
}

void terminal_put(int descriptor, const void *bytes, size_t size)
{
    int error = errno;
    __attribute__((unused)) ssize_t written = write(descriptor, bytes, size);
    errno = error;
}

bool terminal_flush(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    return fail("cannot write to standard output: %s", strerror(errno));
}
