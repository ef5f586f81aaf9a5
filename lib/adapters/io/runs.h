/* Small calls are only counted. A run of them, with no other record between, is one record for each
 * call, handle and size class. That is updated in place, so a loop does not fill the journal, and
 * its totals survive a kill. */
#ifndef PAPITRACE_ADAPTERS_IO_RUNS_H
#define PAPITRACE_ADAPTERS_IO_RUNS_H

#include "adapters/io/calls.h"

enum {
    SMALL_CALL_LIMIT = 16 << 10, /* bytes */
    RUN_SLOT_BITS = 6,
    RUN_SLOTS = 1 << RUN_SLOT_BITS
};

struct run {
    uint64_t end; /* the stream offset after its last record, or 0 */
    uint64_t first_tick;
    uint32_t size;
    struct run_slot {
        uint32_t key;    /* 0 in a free slot */
        uint32_t counts; /* the low bits of the stream offset at which its record's counts begin */
    } slots[RUN_SLOTS];
};

extern HIDDEN THREAD_LOCAL struct run this_run;

struct small_call {
    enum call_id id;
    uint32_t handle;
    uint64_t bytes, ticks;
};

/* Replay drops the records of a handle whose id needs more than the 22 bits that it has here. */
static ALWAYS_INLINE uint32_t run_key_of(struct small_call call)
{
    _Static_assert(CALL_COUNT < 1 << 6 && SMALL_CALL_LIMIT <= 1 << 15, "the key has no room");
    uint32_t size_class = 31 - (uint32_t)__builtin_clz((uint32_t)call.bytes << 1 | 1);
    return call.handle << 10 | (call.id + 1U) << 4 | size_class;
}

/* The slot with that key, or a free one. */
static ALWAYS_INLINE struct run_slot *run_slot_for(uint32_t key)
{
    uint32_t index = key * UINT32_C(0x9e3779b1) >> (32 - RUN_SLOT_BITS);
    while (unlikely(this_run.slots[index].key != key) && this_run.slots[index].key)
        index = (index + 1) % RUN_SLOTS;
    return &this_run.slots[index];
}

static ALWAYS_INLINE bool run_is_under_way(void)
{
    return this_run.end != 0 && this_run.end == adapter_stream_offset();
}

/* False if the run has ended, or has no record for such calls yet. */
static ALWAYS_INLINE bool run_try_add(struct track *track, struct small_call call)
{
    uint32_t key = run_key_of(call);
    const struct run_slot *slot = run_slot_for(key);
    if (unlikely(slot->key != key || !run_is_under_way()))
        return false;
    size_t distance = (uint32_t)this_run.end - slot->counts;
    track_add_in_place(track, distance - sizeof(uint64_t), call.bytes);
    track_add_in_place(track, distance, 1);
    if (call.ticks)
        track_add_in_place(track, distance - 2 * sizeof(uint64_t), call.ticks);
    return true;
}

/* Writes a new record if need be, which is to stand in that region. */
void run_add(struct track *track, uint32_t region, struct small_call call);

static inline void run_end(void)
{
    this_run.end = 0;
}

#endif
