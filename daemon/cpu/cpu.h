/* The jobs of the LAPACK back end. */
#ifndef DAEMON_CPU_CPU_H
#define DAEMON_CPU_CPU_H

#include "daemon/backend.h"

/* The workspace that ?sygvd asks for, 2 n² and a little, must be counted in an int. */
enum { CPU_MAX_ORDER = 32700 };

size_t cpu_solve_workspace(const request *r);
void cpu_solve(task *t);
void cpu_add(task *t);

#endif
