#include "mpi/call.h"

#include "base/guard.h"
#include "base/notice.h"
#include "journal/journal.h"

struct mpi_state mpi;
THREAD_LOCAL struct outer_call innermost_call;
_Atomic uint32_t call_regions[CALL_COUNT];

#define CALL_DESCRIPTION(name, role) {#name, role},
static const struct {
    const char *name;
    enum role role;
} descriptions[CALL_COUNT] = {MPI_CALLS(CALL_DESCRIPTION)};

uint32_t call_define_region(enum call_id id)
{
    struct region_description description = {
        PARADIGM_MPI, descriptions[id].role, descriptions[id].name, "MPI", 0, NULL};
    const struct region *region = NULL;
    if (region_define(&description, &region) != 0)
        return 0;
    atomic_store(&call_regions[id], region->id);
    return region->id;
}

void call_enter_region(struct call *call, enum call_id id)
{
    uint32_t region = call->outer.frame ? 0 : call_region(id);
    if (likely(region && record_enter(region) == 0))
        call->region = region;
    call->entered_at = stream_offset(&this_recorder->stream);
}

static NOINLINE void call_returned_rarely(struct call *call)
{
    if (unlikely(!call->region || recorder_ready() != 0 || *this_recorder->top != call->region))
        return;
    call->recorder = this_recorder;
    recorder_hold_for_caller(call->recorder);
    record_stamp(call->recorder);
}

static NOINLINE void stamp_with_counters(struct recorder *recorder)
{
    record_stamp(recorder);
}

/* All that runs between a receive and the next send delays the answer, so this saves no registers.
 */
void call_returned(struct call *call)
{
    struct recorder *recorder = this_recorder;
    if (unlikely(!recorder_is_current() || *recorder->top != call->region ||
                 !clock_uses_cpu_counter)) {
        call_returned_rarely(call);
        return;
    }
    recorder_hold_for_caller(recorder);
    call->recorder = recorder;
    if (!record_try_short_stamp(recorder))
        stamp_with_counters(recorder);
}

void poll_returned(struct call *call)
{
    if (call->folded_region && record_enter_since(call->folded_region, call->poll_tick) == 0)
        call->region = call->folded_region;
    call_returned(call);
}

bool call_error_is(int result, int error_class)
{
    int kind = MPI_SUCCESS;
    if (mpi.traced)
        PMPI_Error_class(result, &kind);
    return kind == error_class;
}

/* Most errors stop a call before it communicates. These come after a message has arrived. */
void call_failed(int result)
{
    if (call_error_is(result, MPI_ERR_TRUNCATE) || call_error_is(result, MPI_ERR_IN_STATUS)) {
        notice("a receive failed, so its message appears only as sent");
        call_note_unrecorded();
    }
}

void call_end(struct call *call)
{
    call_pop(call);
    struct recorder *recorder = call->recorder;
    if (likely(recorder)) {
        record_awaited_peer_held(recorder, 0);
        if (likely(!recorder->stopped))
            record_write_leave_at(recorder, call->region, recorder->stamp);
        else
            recorder->top--;
        recorder_release(recorder);
    } else if (call->region) {
        record_leave_rarely(call->region);
        record_awaited_peer(0);
    }
}

void call_note_out_of_memory(void)
{
    notice("some MPI communication is not recorded, because memory has run out");
    call_note_unrecorded();
}

void call_note_unrecorded(void)
{
    static atomic_bool noted;
    if (atomic_load_explicit(&noted, memory_order_relaxed) || atomic_exchange(&noted, true))
        return;
    struct guard guard;
    guard_enter_locked(&guard);
    JOURNAL_LOG(ENTRY_INCOMPLETE, INCOMPLETE_MPI);
    guard_leave(&guard);
}
