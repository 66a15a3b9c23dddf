/* Running the user's program so that it behaves as it would have without us. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include <signal.h>
#include <stdbool.h>

/* As env(1) has them */
enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* Replaces this process, or says why not and exits. */
_Noreturn void program_become(char *const words[]);
/* Runs it as a child, passing signals on, until it ends. Says why if it cannot. */
bool program_attend(char *const words[], siginfo_t *end);
/* Ends this process in the same way. */
_Noreturn void program_imitate(const siginfo_t *end);

#endif
