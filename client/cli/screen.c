/* It needs only what every terminal since the VT100 has, and xterm's second screen, which the
 * others ignore. */
#include "client/cli/screen.h"

#include "client/cli/cleanup.h"
#include "client/cli/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

/* Switch screens, hide the cursor and stop wrapping lines; and the reverse */
static const char take_codes[] = "\033[?1049h\033[?25l\033[?7l";
static const char return_codes[] = "\033[m\033[?7h\033[?25h\r\n\033[?1049l";

enum { DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 24, WAKE = 0 };

static struct termios users_modes;
static cleanup on_signal;
static int events[2]; /* a pipe of signals' numbers, and WAKE */
static int keyboard;

bool screen_is_capable(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && kind && *kind && strcmp(kind, "dumb") != 0;
}

page screen_page(FILE *stream)
{
    struct winsize size = {0};
    ioctl(fileno(stream), TIOCGWINSZ, &size);
    return (page){.stream = stream,
                  .width = size.ws_col ? MIN(size.ws_col, PAGE_WIDEST) : DEFAULT_WIDTH,
                  .height = size.ws_row ? size.ws_row : DEFAULT_HEIGHT,
                  .is_screen = true};
}

static void post(int event)
{
    terminal_put(events[1], &(unsigned char){(unsigned char)event}, 1);
}

static void listen_for(int number)
{
    sigaction(number, &(struct sigaction){.sa_handler = post, .sa_flags = SA_RESTART}, NULL);
}

void screen_wake(void)
{
    post(WAKE);
}

static void give_back(__attribute__((unused)) void *context)
{
    terminal_put(STDOUT_FILENO, return_codes, strlen(return_codes));
    tcsetattr(STDOUT_FILENO, TCSAFLUSH, &users_modes);
}

static void set_modes(void)
{
    struct termios modes = users_modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
}

/* In the background, tcdrain stops us until the shell has finished with the modes. */
static void take(void)
{
    tcdrain(STDOUT_FILENO);
    tcgetattr(STDOUT_FILENO, &users_modes);
    cleanup_lock();
    cleanup_add(&on_signal, give_back, NULL);
    set_modes();
    terminal_put(STDOUT_FILENO, take_codes, strlen(take_codes));
    cleanup_unlock();
}

bool screen_open(void)
{
    if (pipe2(events, O_CLOEXEC | O_NONBLOCK) != 0)
        return fail("cannot watch the terminal: %s", strerror(errno));
    keyboard = isatty(STDIN_FILENO) ? STDIN_FILENO : -1;
    setvbuf(stdout, NULL, _IOFBF, 0);
    listen_for(SIGWINCH);
    listen_for(SIGCONT);
    listen_for(SIGTSTP);
    take();
    return true;
}

void screen_close(void)
{
    cleanup_lock();
    give_back(NULL);
    cleanup_remove(&on_signal);
    cleanup_unlock();
}

page screen_begin(void)
{
    fputs("\033[H", stdout);
    return screen_page(stdout);
}

bool screen_end(const page *p)
{
    if (p->height > 0)
        fputs(p->lines ? "\r\n\033[J" : "\033[J", stdout);
    return fflush(stdout) == 0;
}

static void suspend(void)
{
    screen_close();
    signal(SIGTSTP, SIG_DFL);
    raise(SIGTSTP);
    listen_for(SIGTSTP);
    take();
}

/* After SIGSTOP, the shell may have set its own modes. */
static screen_event read_event(void)
{
    unsigned char event;
    if (read(events[0], &event, 1) != 1)
        return SCREEN_NOTHING;
    if (event == SIGTSTP)
        suspend();
    if (event == SIGCONT)
        set_modes();
    return event == WAKE ? SCREEN_WOKEN : SCREEN_NOTHING;
}

static screen_event read_key(void)
{
    char key;
    return read(keyboard, &key, 1) != 1 || key == 'q' || key == 'Q' ? SCREEN_QUIT : SCREEN_NOTHING;
}

screen_event screen_wait(double seconds)
{
    struct pollfd sources[] = {{events[0], POLLIN, 0}, {keyboard, POLLIN, 0}};
    if (poll(sources, 2, (int)ceil(fmax(seconds, 0) * 1e3)) <= 0)
        return SCREEN_NOTHING;
    return sources[1].revents ? read_key() : read_event();
}
