/* What `eigmux doctor` prints: a line for each finding, and under it how to mend what is wrong. */
#ifndef CLI_FINDING_H
#define CLI_FINDING_H

#include <stdbool.h>

typedef enum verdict { VERDICT_OK, VERDICT_NOTE, VERDICT_FAIL } verdict;

__attribute__((format(printf, 3, 4))) void finding(verdict v, const char *subject,
                                                   const char *format, ...);
__attribute__((format(printf, 1, 2))) void remedy(const char *format, ...);

bool findings_have_failure(void);

#endif
