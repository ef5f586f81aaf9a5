#include "adapters/mpi/call.h"

#include "job/notice.h"

struct mpi_state mpi;
THREAD_LOCAL struct outer_call innermost_call;
_Atomic uint32_t call_regions[CALL_COUNT];
THREAD_LOCAL struct spin spin;
uint64_t spin_pause_ticks;

#define CALL_DESCRIPTION(name, role) {#name, role},
static const struct {
    const char *name;
    enum role role;
} descriptions[CALL_COUNT] = {MPI_CALLS(CALL_DESCRIPTION)};

uint32_t call_define_region(enum call_id id)
{
    struct region_description description = {
        PARADIGM_MPI, descriptions[id].role, descriptions[id].name, "MPI", 0, NULL};
    uint32_t region = adapter_define_region(&description);
    atomic_store(&call_regions[id], region);
    return region;
}

bool call_join_late(enum call_id id)
{
    void (*start)(void) =
        id != CALL_MPI_Abort && mpi.late_start ? atomic_exchange(&mpi.late_start, NULL) : NULL;
    if (start)
        start();
    return mpi.traced;
}

void call_enter_region(struct call *call, enum call_id id)
{
    uint32_t region = call->outer.frame ? 0 : call_site_region(call->site, call_region(id));
    if (likely(region && adapter_enter(region)))
        call->region = region;
    call->entered_at = adapter_stream_offset();
}

void poll_returned(struct call *call)
{
    uint32_t region = call->folded_region ? call_site_region(call->site, call->folded_region) : 0;
    uint64_t polled = region ? spin_arrive(call->poll_tick) : 0;
    spin.since = 0;
    if (region && adapter_enter_at(region, call->poll_tick))
        call->region = region;
    call_returned(call);
    if (polled > 0 && call->track)
        EVENT_AT_ENTRY(call, RECORD_SPIN, spin, .ticks = polled);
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
    if (likely(call->track))
        track_end_leave(call->track, call->region);
    else if (call->region)
        adapter_leave(call->region);
}

void call_note_out_of_memory(void)
{
    notice("some MPI communication is not recorded, because memory has run out");
    call_note_unrecorded();
}

void call_note_unrecorded(void)
{
    adapter_note_incomplete(INCOMPLETE_MPI);
}
