#ifndef TESTS_BENCH_TRIPWIRE_TRIPWIRE_H
#define TESTS_BENCH_TRIPWIRE_TRIPWIRE_H

/* Names the module that the tripwire wraps. */
#define TRIPWIRE_VARIABLE "TRIPWIRE_MODULE"

/* An add of this many elements faults. */
enum { TRIPWIRE_LENGTH = 1313 };

#endif
