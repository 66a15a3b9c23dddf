/* Undoing things when a signal ends the command. For the main thread only. */
#ifndef CLI_CLEANUP_H
#define CLI_CLEANUP_H

typedef struct cleanup {
    void (*undo)(void *context); /* may use only what is safe in a signal handler */
    void *context;
    struct cleanup *next;
} cleanup;

/* Between these two, the signals wait. Make a thing and add its cleanup there, or the reverse. */
void cleanup_lock(void);
void cleanup_unlock(void);

/* The entry must stay where it is until it is removed. */
void cleanup_add(cleanup *entry, void (*undo)(void *context), void *context);
void cleanup_remove(cleanup *entry);

#endif
