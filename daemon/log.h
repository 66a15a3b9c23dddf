#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

/* Writes one line to stderr, with any control characters replaced. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
