/* The serving process's end of a socket to its supervisor. Either side learns from end of file
 * that the other is going. */
#ifndef DAEMON_LIFELINE_H
#define DAEMON_LIFELINE_H

/* What a serving process inherits. */
enum { SERVER_LISTENER_FD = 3, SERVER_LIFELINE_FD = 4, SERVER_LEDGER_FD = 5 };

/* Sends a byte to say that the process is warm. The supervisor sends one back once the process
 * before, and with it all of its GPU work, has gone. */
void lifeline_await_turn(void);
/* Ends the process. The next one can warm up while the driver tears this one down. */
_Noreturn void lifeline_abandon(void);

#endif
