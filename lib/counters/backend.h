/* A source of counters. Each thread has its own zeroed state for each backend. */
#ifndef PAPITRACE_COUNTERS_BACKEND_H
#define PAPITRACE_COUNTERS_BACKEND_H

#include "counters/counters.h"
#include "counters/generic.h"

struct event_request {
    const char *name;
    const struct generic_event *generic; /* the kernel's event of that meaning, or NULL */
    size_t slot;                         /* its place among the thread's values */
    bool user, kernel;                   /* the modes to count in */
    bool multiplexed;
    bool reads_node; /* this thread reads the counters of the whole node */
};

enum outcome {
    EVENT_ADDED,
    EVENT_UNKNOWN,     /* the name means nothing to this backend */
    EVENT_UNAVAILABLE, /* another backend may still count it */
    EVENT_ELSEWHERE,   /* another thread counts it, or has reported it */
    EVENT_CONFLICTS    /* the hardware is full, so no other backend should try */
};

struct backend {
    const char *name;
    size_t state_size;

    /* Describes `counter`, or says in `reason` why the event is unavailable and what would help. */
    enum outcome (*add)(void *state, const struct event_request *request, struct counter *counter,
                        char reason[REASON_MAX]);
    bool (*start)(void *state);
    bool (*read)(void *state, uint64_t *values);

    /* Asked of a started backend that has all of a thread's counters. May be NULL. */
    struct direct_read (*offer_direct_read)(const void *state);

    /* Also called when nothing was added. May be NULL. */
    void (*close)(void *state);
};

extern const struct backend papi_backend;
extern const struct backend perf_backend;
extern const struct backend os_backend;

/* Estimates the count of an event that ran for only part of the time. */
static inline uint64_t scale_count(uint64_t count, uint64_t time_enabled, uint64_t time_running)
{
    return time_running ? (uint64_t)((double)count * (double)time_enabled / (double)time_running)
                        : 0;
}

/* In a forked child, PAPI's state describes the parent's counters, and must be left alone. */
void papi_backend_retire(void);

#endif
