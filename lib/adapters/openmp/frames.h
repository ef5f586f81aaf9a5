/* The constructs that an OpenMP thread is in. What a runtime says at the end of a construct is
 * incomplete and sometimes wrong, so every end is worked out from this stack. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_FRAMES_H
#define PAPITRACE_ADAPTERS_OPENMP_FRAMES_H

#include "adapters/openmp/places.h"
#include "base/buffer.h"
#include "base/compiler.h"

enum {
    HELD_LOCKS_MAX = 64
};

#define SET_OF(construct) (UINT32_C(1) << (construct))
#define TEAM_KINDS (SET_OF(CONSTRUCT_PARALLEL) | SET_OF(CONSTRUCT_TEAMS))
#define TASK_KINDS (SET_OF(CONSTRUCT_TASK) | SET_OF(CONSTRUCT_UNTIED_TASK))

/* One execution of a parallel region. It lives until the last frame that uses it has ended. */
struct team_instance {
    _Atomic uint32_t users;
    _Atomic uint32_t arrived;
    _Atomic uint64_t ended_at;
    enum construct construct;
    bool is_internal;
    struct place *place;
    uint32_t level;
    uint64_t number;  /* 0 if the fork was not recorded */
    uint64_t lineage; /* stands for the master and the teams around it */
    uint64_t parent_key, parent_number;
    uint32_t capacity;
    int members[]; /* the numbers of their streams */
};

struct frame {
    enum construct construct;
    uint32_t region; /* 0 if none was entered */
    struct place *place;
    const void *identity; /* of a task or a critical section */

    /* Of a fork or a team. */
    struct team_instance *team;
    uint64_t team_key;
    bool is_worker;
    bool has_record;
    struct place *last_work;
};

struct openmp_thread {
    struct buffer frames;
    bool is_named;
    uint64_t lock_wanted_at;
    size_t lock_count;
    struct held_lock {
        uint64_t address;
        uint32_t id, order;
    } locks[HELD_LOCKS_MAX];
};

/* NULL if the runtime has not announced this thread, or memory was short. */
extern HIDDEN THREAD_LOCAL struct openmp_thread *this_openmp_thread;

/* This thread, if new constructs are to be followed on it. */
struct openmp_thread *frames_thread(void);

/* The innermost frame of one of the `wanted` kinds, looking no further out than a `boundary`. */
struct frame *frames_find(const struct openmp_thread *thread, uint32_t wanted, uint32_t boundary);

static inline struct frame *frames_end(const struct openmp_thread *thread)
{
    return BUFFER_ITEMS(&thread->frames, struct frame) +
           BUFFER_COUNT(&thread->frames, struct frame);
}

/* The place of a construct, or else that of the task or parallel region around it. */
struct place *frames_place(const struct openmp_thread *thread, const void *address);

/* Adds a frame, which lasts until the next is added, and enters no region yet. May return NULL. */
struct frame *frames_push(struct openmp_thread *thread, enum construct construct,
                          struct place *place);
void frame_enter_region(struct frame *frame);

/* Both of those. */
struct frame *frames_begin(struct openmp_thread *thread, enum construct construct,
                           struct place *place);

/* Ends the frame, which may be NULL, and those inside it: now, or at an earlier tick if not 0. */
void frames_end_through(struct openmp_thread *thread, const struct frame *frame, uint64_t tick);

/* Ends the innermost frame of these kinds, unless it was begun outside the present task. */
void frames_end_in_task(struct openmp_thread *thread, uint32_t kinds);

/* Takes NULL too. */
void team_instance_release(struct team_instance *team);

#endif
