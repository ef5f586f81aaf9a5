/* The adapters that want to hear of the life of a trace. There may be any number, and they are
 * told in no particular order. */
#ifndef PAPITRACE_RECORD_REGISTRY_H
#define PAPITRACE_RECORD_REGISTRY_H

#include <stdbool.h>

/* Any hook may be NULL. Hooks may give notices, but must take no lock of their adapter's. */
struct adapter {
    /* A trace has begun. The second is called instead when it is a forked child's. */
    void (*on_start)(void);
    void (*on_fork)(void);

    /* The calling thread has left its trace. Unless it is exiting, it may yet join a later one. */
    void (*on_thread_end)(bool is_exiting);

    /* The trace is about to end. At exit this is called even if none was started. */
    void (*on_finish)(bool is_exiting);

    struct adapter *next;
};

/* For a constructor. The struct must be static. */
void adapter_register(struct adapter *adapter);

extern struct adapter *registered_adapters;

#define NOTIFY_ADAPTERS(hook, ...)                                                                 \
    for (const struct adapter *each = registered_adapters; each; each = each->next)                \
    each->hook ? each->hook(__VA_ARGS__) : (void)0

#endif
