/* The library's lines on stderr, which is all that it writes to. */
#ifndef CLIENT_LAPACK_SAY_H
#define CLIENT_LAPACK_SAY_H

/* A longer text is cut. */
enum { SAY_BYTES = 1024 };

void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
