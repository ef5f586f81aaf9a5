/* The frame of every wrapper: enter the region, let MPI work, write the events, leave. The
 * region is left on every way out, and the program gets MPI's result unchanged. */
#ifndef PAPITRACE_ADAPTERS_MPI_CALL_H
#define PAPITRACE_ADAPTERS_MPI_CALL_H

#include "adapters/mpi/call_list.h"
#include "adapters/mpi/spinning.h"
#include "adapters/mpi_entry/call_sites.h"
#include "record/adapter.h"

#include <mpi.h>
#include <stdlib.h>

#define CALL_ID(name, role) CALL_##name,
enum call_id {
    MPI_CALLS(CALL_ID) CALL_COUNT
};

enum language {
    LANGUAGE_C,
    LANGUAGE_FORTRAN,
    LANGUAGE_FORTRAN_2008
};

struct outer_call {
    uintptr_t frame; /* 0 outside MPI */
    enum call_id id;
    enum language language;
};

enum {
    FEW_REQUESTS = 16
};

struct call {
    enum language language;
    uintptr_t site;      /* where it returns to in the program */
    uint32_t region;     /* 0 unless it was entered */
    struct track *track; /* held from call_returned on; NULL if the call is not recorded */
    uint64_t entered_at; /* the stream's offset after the Enter */
    struct outer_call outer;
    bool is_persistent; /* a collective that is only being set up */

    uint32_t folded_region; /* of a poll that is entered only if it succeeds */
    uint64_t poll_tick;

    /* What hooks keep from before the real call, which overwrites the handles that it frees. */
    uint64_t handle;
    void *object;
    uint64_t newest_request;
    int request_count;
    uint64_t *request_keys;
    void *allocated;
    uint64_t few_keys[FEW_REQUESTS];
    MPI_Status few_statuses[FEW_REQUESTS]; /* stand in for ignored ones */
};

struct mpi_state {
    bool traced;                        /* between MPI_Init and MPI_Finalize, if any rank records */
    _Atomic(void (*)(void)) late_start; /* is set if MPI started before we were loaded */
    bool threaded;                      /* MPI_THREAD_MULTIPLE */
    bool folds_polls;
    int rank;
    int size;
};

extern HIDDEN struct mpi_state mpi;
extern HIDDEN THREAD_LOCAL struct outer_call innermost_call;
extern HIDDEN _Atomic uint32_t call_regions[CALL_COUNT];

uint32_t call_define_region(enum call_id id);

static ALWAYS_INLINE uint32_t call_region(enum call_id id)
{
    uint32_t region = atomic_load_explicit(&call_regions[id], memory_order_acquire);
    return likely(region) ? region : call_define_region(id);
}

/* A module's wrappers are reached through stubs, which have done this. */
#ifdef IN_MODULE
#define WRAPPER_NOTES_CALLER(language) (void)0
#else
#define WRAPPER_NOTES_CALLER(language) NOTE_CALLER(language)
#endif

/* MPI libraries call their own public functions, and those calls are not the program's. If an error
 * handler has left a call by longjmp, only calls from deeper in the stack are mistaken for such. */
static ALWAYS_INLINE bool call_is_nested(const struct call *call)
{
    return (uintptr_t)call < innermost_call.frame;
}

/* A nested call is followed, so that our tables stay right, but not recorded. False if it is only
 * a Fortran binding on its way to the C function of the same name. */
static ALWAYS_INLINE bool call_push(struct call *call, enum call_id id, enum language language)
{
    call->site = call_site_take();
    call->outer = (struct outer_call){0};
    if (unlikely(call_is_nested(call))) {
        if (innermost_call.id == id && innermost_call.language != language)
            return false;
        call->outer = innermost_call;
    }
    innermost_call = (struct outer_call){(uintptr_t)call, id, language};
    call->language = language;
    call->region = 0;
    call->track = NULL;
    call->is_persistent = false;
    call->allocated = NULL;
    return true;
}

static ALWAYS_INLINE void call_pop(struct call *call)
{
    innermost_call = call->outer;
    if (unlikely(call->allocated))
        free(call->allocated);
}

/* Starts tracing at the first call after a late load. True if the call is then to be traced. */
bool call_join_late(enum call_id id);

void call_enter_region(struct call *call, enum call_id id);

/* The functions that begin a call return false if the wrapper has only to pass it on. */
static ALWAYS_INLINE bool call_begin_unseen(struct call *call, enum call_id id,
                                            enum language language)
{
    return likely(mpi.traced || call_join_late(id)) && call_push(call, id, language);
}

static ALWAYS_INLINE bool call_begin(struct call *call, enum call_id id, enum language language)
{
    if (!call_begin_unseen(call, id, language))
        return false;
    call_enter_region(call, id);
    return true;
}

static ALWAYS_INLINE void call_returned(struct call *call)
{
    call->track = track_begin_leave(call->region);
}

bool call_error_is(int result, int error_class);
void call_failed(int result);
void call_end(struct call *call);

/* An error handler may throw an exception through the wrapper. */
static ALWAYS_INLINE void call_end_if_abandoned(struct call (*call)[1])
{
    if (unlikely(innermost_call.frame == (uintptr_t)*call))
        call_end(*call);
}

/* Most polls fail, and those only add to a count. So a poll's region is entered afterwards, dated
 * back to the start of the call. */
static ALWAYS_INLINE bool poll_begin(struct call *call, enum call_id id, enum language language)
{
    if (!call_begin_unseen(call, id, language))
        return false;
    call->folded_region = 0;
    if (unlikely(!mpi.folds_polls || call->outer.frame)) {
        call_enter_region(call, id);
        return true;
    }
    call->folded_region = call_region(id);
    call->poll_tick = clock_tick();
    return true;
}

static ALWAYS_INLINE void poll_failed(const struct call *call)
{
    if (unlikely(!call->folded_region))
        return;
    spin_arrive(call->poll_tick);
    adapter_count_failed_poll(call->folded_region);
    spin_go_on(call->poll_tick);
}

static ALWAYS_INLINE void poll_end_failed(struct call *call)
{
    if (likely(call->folded_region))
        call_pop(call);
    else
        call_end(call);
}

void poll_returned(struct call *call);

/* Hooks write events only after the real call has returned, and only for what it has done. So no
 * query of ours can trigger an error handler. An event is dated to the call's entry or its return;
 * those of the entry must come first. */
#define EVENT_AT_ENTRY(call, kind, ...) TRACK_WRITE((call)->track, kind, 0, __VA_ARGS__)
#define EVENT_AT_RETURN(call, kind, ...)                                                           \
    TRACK_WRITE((call)->track, kind, track_leave_tick((call)->track), __VA_ARGS__)

/* Notes in the archive that some communication is missing from it. */
void call_note_unrecorded(void);

/* True if the call's events are to be written; otherwise notes that they are missing. */
static inline bool call_is_recorded(const struct call *call)
{
    if (unlikely(!call->track))
        call_note_unrecorded();
    return call->track != NULL;
}

void call_note_out_of_memory(void);

#endif
