/* Everything that one thread needs in order to record. Only that thread uses it, apart from
 * `name`, which belongs to the session. recorder.h has its life cycle. */
#ifndef PAPITRACE_RECORD_RECORDER_STATE_H
#define PAPITRACE_RECORD_RECORDER_STATE_H

#include "base/buffer.h"
#include "journal/stream.h"
#include "record/regions.h"
#include "record/thread_names.h"

/* A recorder's gate tells in one comparison whether the thread may record. It may if the gate
 * equals the epoch, and otherwise the gate's lowest two bits give the reason. */
enum {
    GATE_MUTED = 1, /* plus the epoch: regions are followed, but not written */
    GATE_BUSY = 2,  /* plus the stack address of the function that is writing a record */
    GATE_UNBORN = 3 /* the thread has no recorder of its own yet */
};

/* A frame is the id of an open region, with these marks. */
#define FRAME_UNWRITTEN (UINT64_C(1) << 32)
#define FRAME_BOTTOM (UINT64_C(1) << 33)
#define FRAME_OVERFLOW (UINT64_C(1) << 34)

enum {
    DEPTH_MAX = 1 << 20,
    NAME_CACHE_SIZE = 256,
    POLL_COUNTS_MAX = 8
};

struct rewind_point {
    uint64_t name_hash;
    uint64_t offset;
    uint64_t content; /* the offset after the record that announces it */
};

struct recorder {
    /* The cache comes first to push the busy fields away from the start of the page. The frames and
     * the window's header are at the start of theirs, and a CPU delays a load that follows a store
     * to the same offset in another page. */
    const struct region *name_cache[NAME_CACHE_SIZE]; /* by the address of the name */

    uint64_t gate;
    uint64_t *top;
    uint64_t *last_frame;
    struct counters *counters; /* NULL if there are none */
    struct stream stream;

    uint64_t open_gate; /* what `gate` returns to after GATE_BUSY */
    uint64_t stamp;     /* when the adapter's current call returned */
    uint64_t *frames;
    size_t frame_capacity;
    uint64_t overflow_depth;
    uint32_t generation;
    uint32_t counter_set;
    bool stopped; /* its stream takes no more records */
    bool switched_off;
    int exit_rounds;
    struct thread_name name;
    struct buffer rewind_points;

    /* The counts of failed polls that end the stream, and so may still be added to in place. */
    uint8_t *polls_end;
    size_t polled_regions;
    struct poll_count {
        uint32_t region;
        uint8_t *calls;
    } polls[POLL_COUNTS_MAX];

    uint64_t written_rate;
    uint64_t written_values[COUNTERS_PER_SET_MAX];
    uint64_t counter_bases[COUNTERS_PER_SET_MAX]; /* what earlier threads counted in its stream */
};

#endif
