/* The one analysis behind report, view, export and diff: a single pass over the events. Its
 * totals come from the trace's profile if there is one, unless a stretch of time is selected. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_ANALYSIS_H
#define PAPITRACE_TOOLS_ANALYSIS_ANALYSIS_H

#include "analysis/communication.h"
#include "analysis/file_usage.h"
#include "analysis/hot_functions.h"
#include "analysis/waits.h"
#include "common/support.h"
#include "profile/format.h"

/* Each call path and each region has these quantities, then two for each counter. */
enum {
    CALLS,
    INCLUSIVE,
    EXCLUSIVE,
    FIRST_COUNTER
};

#define LONG_VISIT_SECONDS 50e-6

static inline size_t inclusive_of(uint32_t counter)
{
    return FIRST_COUNTER + 2 * (size_t)counter;
}

/* Over the selected ranks; one that never got there counts as 0. Times are in ticks. */
struct statistic {
    double total, minimum, maximum;
    uint32_t busiest; /* the rank with the maximum */
    uint32_t ranks;   /* that have contributed */
    double running;   /* for the rank that is being read */
};

struct table {
    struct buffer statistics;
    struct buffer touched;
};

struct node {
    uint32_t parent; /* always an earlier node, or NONE */
    uint32_t region;
    uint32_t last_child;
    uint32_t depth;
    bool recursive; /* its time is already in an outer visit to the same region */
    bool touched;
};

struct reading {
    uint64_t count;
    double sum, minimum, maximum;
};

/* Where a counter that accumulates was read. What a meter has counted belongs to no region. */
struct counter_sources {
    bool has_threads, has_meters;
    double metered;
};

struct location_summary {
    uint64_t lifetime; /* from its first selected event to its last */
    uint64_t visits;
    uint32_t depth;
};

/* Of the visits to one region, in ticks. */
struct durations {
    bool exist;
    uint64_t least, most;
    uint64_t visits[HISTOGRAM_BUCKETS];
};

static inline void durations_add_range(struct durations *durations, uint64_t least, uint64_t most)
{
    durations->least = durations->exist ? MIN_OF(durations->least, least) : least;
    durations->most = MAX_OF(durations->most, most);
    durations->exist = true;
}

/* The messages of one size class in one call, as a profile has them. */
struct sized_traffic {
    uint32_t region;
    enum traffic_kind kind;
    unsigned size_class;
    uint64_t count, bytes;
};

/* POP's efficiencies cover a rank's main thread from the end of MPI_Init to MPI_Finalize. */
struct rank_span {
    uint64_t start, end, in_mpi;
};

struct efficiency {
    double load_balance, communication, parallel;
    double mean_useful, most_useful, runtime; /* ticks */
    uint32_t busiest;
};

struct analysis {
    const struct trace *trace;
    const struct selection *selection;
    size_t width; /* quantities in a row */
    struct buffer nodes;
    struct table by_node, by_region;
    struct reading *readings;        /* for each counter that does not accumulate */
    struct counter_sources *sources; /* for each that does */
    struct location_summary *locations;
    uint64_t *throttled_calls; /* for each region; they are among its calls too */
    uint64_t *long_visits;     /* for each region, those of more than LONG_VISIT_SECONDS */
    struct matcher matcher;
    struct communication communication;
    struct waits waits;
    struct call_sites call_sites;
    struct file_usage file_usage;
    struct efficiency efficiency;
    uint64_t start, end; /* of the selected events */
    uint64_t visits;
    uint64_t flush_ticks, thread_ticks;
    uint64_t shortest_visit;
    struct durations *durations; /* for each region */
    double timeline_share; /* of the selected time. Readings and waits for messages cover only it */

    bool uses_profile;
    struct buffer courses;       /* of struct course, for the selected ranks */
    struct buffer sized_traffic; /* of struct sized_traffic */

    /* Samples cover the whole run, so there are none if a stretch of time is selected. */
    struct samples samples;
    struct buffer hot_functions;

    struct map children;

    /* While it runs. */
    struct map sized_positions;
    uint32_t *rank_of_region;
};

/* Set `trace` and `selection` first, and `communication.on_message` if wanted. */
void analysis_run(struct analysis *analysis);

/* Sampling begins before the first event, and needs none. */
static inline double analysis_seconds(const struct analysis *analysis)
{
    return MAX_OF(trace_seconds(analysis->trace, (double)(analysis->end - analysis->start)),
                  (double)analysis->samples.elapsed_ns / 1e9);
}

static inline bool analysis_is_by_region(const struct analysis *analysis, uint32_t counter)
{
    const struct counter_sources *sources = &analysis->sources[counter];
    return trace_counters(analysis->trace)[counter].accumulates &&
           (sources->has_threads || !sources->has_meters);
}

static inline const struct node *analysis_node(const struct analysis *analysis, uint32_t node)
{
    return &BUFFER_ITEMS(&analysis->nodes, struct node)[node];
}

static inline uint32_t analysis_node_count(const struct analysis *analysis)
{
    return (uint32_t)BUFFER_COUNT(&analysis->nodes, struct node);
}

static inline const char *analysis_node_name(const struct analysis *analysis, uint32_t node)
{
    return trace_regions(analysis->trace)[analysis_node(analysis, node)->region].name;
}

static inline struct statistic *table_row(const struct analysis *analysis,
                                          const struct table *table, uint32_t row)
{
    return BUFFER_ITEMS(&table->statistics, struct statistic) + row * analysis->width;
}

/* The pass and the profile build the analysis with these. A parent or a result may be NONE. */
uint32_t analysis_find_child(const struct analysis *analysis, uint32_t parent, uint32_t region);
uint32_t analysis_add_child(struct analysis *analysis, uint32_t parent, uint32_t region,
                            bool is_recursive);
void analysis_add_thread(struct analysis *analysis, uint64_t first, uint64_t last);
void analysis_add_main_thread(struct analysis *analysis, uint32_t rank, uint64_t first,
                              uint64_t last, struct rank_span span);
void analysis_end_rank(struct analysis *analysis, uint32_t rank);

/* The node's row, to whose running values the present rank adds. */
static inline struct statistic *analysis_touch(struct analysis *analysis, uint32_t index)
{
    struct node *node = &BUFFER_ITEMS(&analysis->nodes, struct node)[index];
    if (!node->touched)
        *PUSH(&analysis->by_node.touched, uint32_t) = index;
    node->touched = true;
    return table_row(analysis, &analysis->by_node, index);
}

/* What follows a figure that only the timeline gives, as in " in the 4% of the run that the
 * timeline covers"; or "" if it has no gap. */
struct caveat {
    char text[80];
};
struct caveat timeline_caveat(const struct analysis *analysis);

/* Appends the names along the node's path and a terminator. Very deep paths lose their start. */
void analysis_path(const struct analysis *analysis, uint32_t node, const char *separator,
                   struct buffer *path);

/* The visited regions, with the largest total of a quantity first; by name for SIZE_MAX. */
struct buffer analysis_regions_by(const struct analysis *analysis, size_t quantity);

/* The counter of that name, or of another name for the same event; else NONE. */
uint32_t analysis_find_counter(const struct trace *trace, const char *name);

/* The same, or a usage error that lists those of the trace. */
uint32_t analysis_counter_named(const struct trace *trace, const char *name);

#endif
