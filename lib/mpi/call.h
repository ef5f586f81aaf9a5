/* The frame of every wrapper: enter the region, let MPI work, write the events, leave. */
#ifndef PAPITRACE_MPI_CALL_H
#define PAPITRACE_MPI_CALL_H

#include "mpi/call_list.h"
#include "record/record.h"

#include <mpi.h>

#define CALL_ID(name, role) CALL_##name,
enum call_id {
    MPI_CALLS(CALL_ID) CALL_COUNT
};

struct outer_call {
    uintptr_t frame; /* 0 outside MPI */
    enum call_id id;
};

struct call {
    uint32_t region;           /* 0 unless it was entered */
    struct recorder *recorder; /* held from call_returned on; NULL if the call is not recorded */
    struct outer_call outer;
    MPI_Status status; /* stands in for MPI_STATUS_IGNORE */
};

struct mpi_state {
    bool traced;   /* between MPI_Init and MPI_Finalize, if any rank records */
    bool threaded; /* MPI_THREAD_MULTIPLE */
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

/* MPI libraries call their own public functions, and those calls are not the program's. Comparing
 * stack addresses also copes with an error handler that left a call by longjmp or an exception. */
static ALWAYS_INLINE bool call_is_nested(const struct call *call)
{
    return (uintptr_t)call < innermost_call.frame;
}

static ALWAYS_INLINE void call_enter(struct call *call, enum call_id id)
{
    bool nested = call_is_nested(call);
    call->recorder = NULL;
    call->region = 0;
    call->outer = nested ? innermost_call : (struct outer_call){0};
    innermost_call = (struct outer_call){(uintptr_t)call, id};
    uint32_t region = nested ? 0 : call_region(id);
    if (likely(region && record_enter(region) == 0))
        call->region = region;
}

/* False if the wrapper has nothing to do but pass the call on. */
static ALWAYS_INLINE bool call_begin(struct call *call, enum call_id id)
{
    if (unlikely(!mpi.traced))
        return false;
    call_enter(call, id);
    return true;
}

static ALWAYS_INLINE void call_returned(struct call *call)
{
    if (unlikely(!call->region || recorder_ready() != 0 || *this_recorder->top != call->region))
        return;
    call->recorder = this_recorder;
    recorder_hold(call->recorder);
    record_stamp(call->recorder);
}

static ALWAYS_INLINE void call_end(struct call *call)
{
    innermost_call = call->outer;
    if (likely(call->recorder)) {
        if (likely(!call->recorder->stopped))
            record_write_leave_at(call->recorder, call->region, call->recorder->stamp);
        else
            call->recorder->top--;
        recorder_release(call->recorder);
    } else if (call->region) {
        record_leave_rarely(call->region);
    }
}

/* Hooks write events only after the real call has succeeded, so a failed call leaves none, and no
 * query of ours can trigger an error handler. An event is dated to the call's entry or its return;
 * those of the entry must come first. */
#define EVENT_AT_ENTRY(call, kind, ...) RECORD_EVENT((call)->recorder, kind, 0, __VA_ARGS__)
#define EVENT_AT_RETURN(call, kind, ...)                                                           \
    RECORD_EVENT((call)->recorder, kind, (call)->recorder->stamp, __VA_ARGS__)

/* Notes in the archive that some communication is missing from it. */
void call_note_unrecorded(void);

#endif
