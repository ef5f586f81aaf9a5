/* Who waited for whom, and where. No moment of a thread is counted twice, and no wait lasts beyond
 * its call or the selection. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_WAITS_H
#define PAPITRACE_TOOLS_ANALYSIS_WAITS_H

#include "analysis/call_sites.h"
#include "analysis/history.h"
#include "analysis/selection.h"
#include "analysis/sorter.h"

/* A call that waits in several ways at once is charged to them in this order. */
enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_COLLECTIVE,
    WAIT_OPENMP_BARRIER,
    WAIT_LATE_RECEIVER,
    WAIT_KIND_COUNT
};

enum wait_pattern {
    PATTERN_LATE_SENDER,
    PATTERN_WRONG_ORDER,
    PATTERN_WINDOW_LOCK,
    PATTERN_LATE_RECEIVER,
    PATTERN_COLLECTIVE,
    PATTERN_COMM_CREATION,
    PATTERN_FENCE,
    PATTERN_OPENMP_BARRIER,
    PATTERN_OPENMP_IDLE,
    PATTERN_OPENMP_LOCK,
    PATTERN_COUNT,

    /* In MPI_Init and MPI_Finalize, and as a thread starts. It steers the critical path, but is not
     * counted as a loss. */
    PATTERN_START_OR_END = PATTERN_COUNT
};

extern const char *const wait_kind_keys[WAIT_KIND_COUNT];
extern const struct pattern_traits {
    enum wait_kind kind;
    const char *key, *label;
} wait_patterns[PATTERN_COUNT + 1];

struct dependency {
    enum wait_pattern pattern;
    uint32_t cause; /* a location, or NONE */
    uint64_t ready; /* when the waiter could go on */
    uint32_t meets; /* as in struct stall */
};

/* The sum of one kind, in one call path, for one rank. */
struct wait {
    enum wait_pattern pattern; /* never wrong order, which is a part of late sender */
    uint32_t node;             /* for idle threads that of the next fork, which may be NONE */
    uint32_t culprit;          /* a rank, or NONE */
    uint64_t ticks, wrong_order_ticks;
};

struct rank_ticks {
    uint32_t rank;
    double ticks;
};

/* A call path with one call site. */
struct wait_place {
    uint32_t node, site;
    uint64_t ticks[PATTERN_COUNT];
    struct buffer ranks; /* of struct rank_ticks: those that waited */
};

struct waits {
    const struct trace *trace;
    const struct selection *selection;
    uint64_t ticks[WAIT_KIND_COUNT], pattern_ticks[PATTERN_COUNT];
    struct buffer list;   /* of struct wait, longest first once concluded */
    struct buffer places; /* of struct wait_place */
    struct sorter candidates;
    struct map positions, place_positions;
};

void waits_depend(struct waits *waits, const struct occurrence *waiter, struct dependency on);

/* The call has received a message that was sent before an earlier call had stopped receiving. */
void waits_note_overtaken(struct waits *waits, const struct occurrence *receive, uint64_t sent);

/* Writes the history's stalls, and tells each call site how long it waited. */
void waits_conclude(struct waits *waits, struct history *history, struct call_sites *sites);

static inline const struct wait_place *waits_place(const struct waits *waits, uint32_t place)
{
    return &BUFFER_ITEMS(&waits->places, struct wait_place)[place];
}

#endif
