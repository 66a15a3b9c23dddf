#ifndef DAEMON_LOG_H
#define DAEMON_LOG_H

#include <syslog.h>

/* Writes one line to stderr, with control characters replaced. `priority` is one of syslog's, and
 * is shown only to the journal. */
void log_line(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
