#include "client/cli/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/param.h>

/* Starting a thread takes about as long as copying this much. */
enum { MIN_PART_BYTES = 1 << 20 };

typedef struct task {
    void (*work)(void *context, int part, int parts);
    void *context;
    int part, parts;
    pthread_t thread;
    bool has_thread;
} task;

int parallel_parts(size_t bytes)
{
    cpu_set_t cores;
    if (bytes < MIN_PART_BYTES || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    int parts = (int)MIN(bytes / MIN_PART_BYTES, PARALLEL_MAX_PARTS);
    return MIN(parts, CPU_COUNT(&cores));
}

static void *task_run(void *argument)
{
    const task *t = argument;
    t->work(t->context, t->part, t->parts);
    return NULL;
}

void parallel_run(int parts, void (*work)(void *context, int part, int parts), void *context)
{
    task tasks[PARALLEL_MAX_PARTS];
    for (int part = 0; part < parts; part++) {
        task *t = &tasks[part];
        *t = (task){.work = work, .context = context, .part = part, .parts = parts};
        t->has_thread = part > 0 && pthread_create(&t->thread, NULL, task_run, t) == 0;
    }
    for (int part = 0; part < parts; part++) {
        if (tasks[part].has_thread)
            pthread_join(tasks[part].thread, NULL);
        else
            task_run(&tasks[part]);
    }
}
