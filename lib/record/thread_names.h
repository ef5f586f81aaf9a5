/* Keeps the journal up to date with what threads are called and where they may run. Only the
 * session calls these functions. */
#ifndef PAPITRACE_RECORD_THREAD_NAMES_H
#define PAPITRACE_RECORD_THREAD_NAMES_H

#include <stdint.h>
#include <sys/types.h>

/* Where a name comes from. The first one that is not empty counts. */
enum name_source {
    NAME_GIVEN, /* to papitrace itself */
    NAME_FROM_SYSTEM,
    NAME_FROM_ADAPTER,
    NAME_SOURCE_COUNT
};

struct thread_name {
    struct thread_name *next, **link; /* among the threads that have a stream */
    pid_t id;
    uint32_t thread;
    uint64_t binding;
    char seen[16];
    char texts[NAME_SOURCE_COUNT][64];
};

/* Logs that the calling thread has started the stream with this number. */
void thread_name_enlist(struct thread_name *name, uint32_t thread);
void thread_name_delist(struct thread_name *name);
void thread_names_delist_all(void);

void thread_name_set(struct thread_name *name, enum name_source source, const char *text);

/* Takes up what pthread_setname_np, prctl or a binding has changed, for one thread or for all. */
void thread_name_refresh(struct thread_name *name);
void thread_names_refresh(void);

#endif
