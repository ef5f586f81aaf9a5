#include "adapters/io/runs.h"

enum {
    RECORDS_IN_RUN_MAX = RUN_SLOTS * 3 / 4,
    COUNTS_SIZE = 3 * sizeof(uint64_t)
};

THREAD_LOCAL struct run this_run;

void run_add(struct track *track, uint32_t region, struct small_call call)
{
    if (!track_can_write(track) || run_try_add(track, call))
        return;
    uint64_t tick = clock_tick();
    if (!run_is_under_way() || this_run.size == RECORDS_IN_RUN_MAX) {
        memset(&this_run, 0, sizeof this_run);
        this_run.first_tick = tick;
    }
    TRACK_WRITE(track, RECORD_IO_RUN, tick, io_run, .region = region, .handle = call.handle,
                .action = call_traits[call.id].action, .calls = 1, .bytes = call.bytes,
                .ticks = call.ticks);
    this_run.end = adapter_stream_offset();
    this_run.size++;
    *run_slot_for(run_key_of(call)) =
        (struct run_slot){run_key_of(call), (uint32_t)this_run.end - COUNTS_SIZE};
}
