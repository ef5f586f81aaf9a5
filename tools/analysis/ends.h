/* Notes each end of a dependency on its own, as locations are read one after another. The keys are
 * chosen so that sorting brings the ends that belong together side by side. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_ENDS_H
#define PAPITRACE_TOOLS_ANALYSIS_ENDS_H

#include "analysis/sorter.h"
#include "analysis/walk.h"

/* Each list's keys and fields:
 *
 * ENDS_SENDS, ENDS_RECEIVES  sender and receiver; communicator and tag; when it was posted; order.
 *                  `time` is the record's. A send's `amount` is its bytes, and a receive's is when
 *                  the thread's last receive before it ended. `detail` is 1 for a probe.
 * ENDS_COLLECTIVES communicator; 1 if it is non-blocking; its number there; process and shape.
 *                  `time` is the arrival, `amount` the bytes sent, and `detail` the root's process
 *                  or the neighbours' group.
 * ENDS_MEETINGS    pattern and object; process, if they are threads; arrival; order and location.
 *                  `detail` is the communicator or team.
 * ENDS_LOCKS       pattern and lock; process; its turn; location, and 1 if it gives the lock back.
 *                  `detail` is 1 if it is shared. */
enum ends_list {
    ENDS_SENDS,
    ENDS_RECEIVES,
    ENDS_COLLECTIVES,
    ENDS_MEETINGS,
    ENDS_LOCKS,
    ENDS_LIST_COUNT
};

enum {
    KEY_OBJECT,
    KEY_CONTEXT,
    KEY_TURN,
    KEY_ORDER
};

/* Who depends on whom in a collective. */
enum shape {
    SHAPE_ALL,
    SHAPE_FROM_ROOT,
    SHAPE_TO_ROOT,
    SHAPE_PREFIX,
    SHAPE_NEIGHBORS,
    SHAPE_UNKNOWN
};

struct ends {
    struct sorter lists[ENDS_LIST_COUNT];

    /* Of the process that is being read. */
    struct map open_requests, open_epochs;
    struct sorter unnumbered_collectives;
    uint64_t order;

    /* Of the location that is being read. */
    struct buffer in_calls; /* the transfers of the MPI calls that are still open */
    struct buffer probes; /* of struct occurrence: the latest run, which receives claim in order */
    size_t probes_claimed;
    uint64_t last_received;
    uint64_t last_poll; /* the end of one that found nothing, if no region has followed; else 0 */
    uint64_t polls_since, polls_paused;
    uint32_t meetings;
};

/* In these, the innermost frame's mark must be its node, and its site a place among the sites. */
void ends_note(struct ends *ends, const struct walk *walk, const struct transfer *transfer);

/* The innermost frame is an MPI call that is about to end. Returns its entry, or the earlier time
 * from which the thread did nothing but poll outside of MPI's regions. */
uint64_t ends_leave_call(struct ends *ends, const struct walk *walk);

static inline void ends_stop_polling(struct ends *ends)
{
    ends->last_poll = 0;
}

/* `here` has the waiter's fields; the keys are set here. */
void ends_add_meeting(struct ends *ends, struct occurrence here, uint64_t object, uint32_t process);

void ends_finish_location(struct ends *ends);
void ends_finish_process(struct ends *ends, uint32_t process);

#endif
