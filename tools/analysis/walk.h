/* Reads one location at a time, which needs one file and one chunk however many there are.
 * Regions arrive properly nested, with their times cut to the selection. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_WALK_H
#define PAPITRACE_TOOLS_ANALYSIS_WALK_H

#include "analysis/selection.h"
#include "base/compiler.h"

struct frame {
    uint32_t region;
    uint32_t mark; /* for the visitor's own use */
    uint32_t
        site; /* the string that says where it was called from, or NONE; `enter` may change it */
    uint64_t entered; /* the real time */
    uint64_t start;   /* cut to the selection */
    uint64_t child_ticks;
    uint64_t throttled_calls; /* that it stands for, or 0 */
    bool resumed;             /* it continues an earlier visit */
    bool is_unfinished;       /* its real end is not in the trace */
};

enum transfer_kind {
    TRANSFER_SEND,
    TRANSFER_SEND_POSTED,
    TRANSFER_SEND_DONE,
    TRANSFER_RECEIVE,
    TRANSFER_RECEIVE_POSTED,
    TRANSFER_RECEIVE_DONE,
    TRANSFER_CANCELLED,
    TRANSFER_COLLECTIVE,
    TRANSFER_COLLECTIVE_POSTED,
    TRANSFER_COLLECTIVE_DONE,
    TRANSFER_NEIGHBORS, /* `tag` is the group that this call's collective receives from */
    TRANSFER_POLLED,    /* `bytes` are the ticks of polling before this call */
    TRANSFER_COMM_MADE, /* `comm` is the one whose members all take part */
    TRANSFER_FENCE,     /* in these three, `tag` is the window */
    TRANSFER_WINDOW_LOCK,
    TRANSFER_WINDOW_UNLOCK,

    /* OpenMP. A team is a `comm`. A lock is a `tag`, and `request` counts its acquisitions. */
    TRANSFER_FORK,
    TRANSFER_TEAM_BEGIN,
    TRANSFER_TEAM_END,
    TRANSFER_ACQUIRE,
    TRANSFER_RELEASE
};

/* An event that may tie a thread to others. */
struct transfer {
    enum transfer_kind kind;
    uint32_t comm;
    uint32_t peer;  /* a process: the other side, a collective's root or a lock's target; or NONE */
    uint32_t tag;   /* or a collective's operation */
    uint64_t bytes; /* or 1 for a shared lock */
    uint64_t request;
};

/* A parameter holds for the visit that gave it, and for the later visits inside that one. */
struct parameter_value {
    uint32_t parameter;
    size_t depth;
    const char *text; /* NULL for a number */
    uint64_t magnitude;
    bool is_negative;
};

struct digits {
    char text[24];
};
struct digits parameter_digits(const struct parameter_value *value);

struct walk {
    const struct trace *trace;
    const struct selection *selection;
    void *context;

    /* Each may be NULL. In `leave`, the frame is still on the stack. */
    void (*enter)(struct walk *walk, struct frame *frame);
    void (*leave)(struct walk *walk, struct frame *frame, uint64_t end);
    void (*value)(struct walk *walk, uint32_t counter, double value, bool at_boundary);
    void (*transfer)(struct walk *walk, const struct transfer *transfer);
    void (*add_callbacks[2])(OTF2_EvtReaderCallbacks *callbacks); /* their data is the walk */
    struct file_events *file_events;
    bool keeps_parameters;

    uint32_t location; /* an index */
    uint32_t process;
    uint64_t time, first_time;
    uint64_t flush_ticks;
    size_t depth;
    struct frame *frames;
    double *totals;           /* for each counter, what it has counted inside the selection */
    double *start_totals;     /* those totals at each frame's entry */
    struct buffer parameters; /* of struct parameter_value, from the outermost visit inwards */
    size_t capacity;
    struct last_reading *readings;
    OTF2_Reader *reader;
    uint32_t reader_uses;
};

/* What libotf2 gives to every callback for events. */
#define EVENT                                                                                      \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *data,                 \
        OTF2_AttributeList *attributes

/* Each of those callbacks begins with this. */
static inline struct walk *walk_arrive(void *data, uint64_t time)
{
    struct walk *walk = data;
    walk->time = MAX_OF(walk->time, time);
    walk->first_time = MIN_OF(walk->first_time, time);
    return walk;
}

static inline uint64_t walk_clamp(const struct walk *walk, uint64_t time)
{
    uint64_t late_enough = time > walk->selection->from ? time : walk->selection->from;
    return late_enough < walk->selection->to ? late_enough : walk->selection->to;
}

static inline bool walk_selects(const struct walk *walk, uint64_t start, uint64_t end)
{
    return end >= walk->selection->from && start <= walk->selection->to;
}

/* What the counter has counted since the innermost frame began. */
static inline double walk_counted(const struct walk *walk, uint32_t counter)
{
    return walk->totals[counter] -
           walk->start_totals[(walk->depth - 1) * trace_count_counters(walk->trace) + counter];
}

static inline const struct frame *walk_innermost(const struct walk *walk)
{
    return walk->depth > 0 ? &walk->frames[walk->depth - 1] : NULL;
}

/* The value that holds in the innermost frame, or NULL. */
const struct parameter_value *walk_parameter(const struct walk *walk, uint32_t parameter);

/* False if the record does not have that attribute, or the trace defines none. */
bool walk_attribute(const OTF2_AttributeList *attributes, uint32_t id, OTF2_AttributeValue *value);

void walk_location(struct walk *walk, uint32_t index);
void walk_release(struct walk *walk);

#endif
