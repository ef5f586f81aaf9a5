/* The one analysis behind every command that reads a trace: a single pass over the events. Its
 * totals come from the trace's profile if there is one, unless a stretch of time is selected. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_ANALYSIS_H
#define PAPITRACE_TOOLS_ANALYSIS_ANALYSIS_H

#include "analysis/causes.h"
#include "analysis/communication.h"
#include "analysis/ends.h"
#include "analysis/file_usage.h"
#include "analysis/hot_functions.h"
#include "analysis/waits.h"
#include "common/support.h"
#include "job/crew.h"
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
    uint32_t outer; /* the nearest of its callers that has the same region, or NONE */
    bool is_in_thread, is_in_rank; /* those that are being summed up have visited it */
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
    uint64_t first;
    uint64_t lifetime; /* from its first selected event to its last */
    uint64_t visits;
    uint64_t
        polled; /* ticks between MPI_Init and MPI_Finalize that it polled outside MPI's regions */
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
    double all_useful, most_useful, runtime; /* ticks */
};

/* These stand in for a region. */
#define OUTSIDE_REGIONS NONE
#define IN_GAP (NONE - 1)

/* A region's own time on the critical path, in ticks. */
struct critical_part {
    uint32_t region;
    uint32_t rank; /* with the most of it, or NONE */
    double ticks, ticks_on_rank;
    double excess; /* over the mean of the threads, without their waiting */
};

/* What a command may be told along the way. Each function may be NULL. */
struct observer {
    void *context;

    /* In the timeline. The innermost frame is about to end, and its mark is its node. */
    void (*visit)(void *context, const struct walk *walk, uint64_t end);

    /* A thread's totals in one call path. */
    void (*path)(void *context, uint32_t rank, uint32_t thread, uint32_t node, const double *row);
    void (*stall)(void *context, uint32_t location, const struct stall *stall);

    /* A counter's running total, or its reading. It needs `visit`. */
    void (*value)(void *context, const struct walk *walk, uint32_t counter, double value);

    /* These two go backwards in time. The second is told where the critical path runs. */
    charge_observer *charge;
    void (*critical)(void *context, uint32_t location, uint64_t from, uint64_t to);
};

struct analysis {
    const struct trace *trace;
    const struct selection *selection;
    struct observer observer;
    uint32_t jobs;               /* the processes that read; 0 lets the trace's size decide */
    const struct crew *launched; /* or the ranks that do, of which only the first returns */

    size_t width; /* quantities in a row */
    struct buffer nodes;
    struct table by_node, by_region;
    struct reading *readings;        /* for each counter that does not accumulate */
    struct counter_sources *sources; /* for each that does */
    struct location_summary *locations;
    uint64_t *throttled_calls; /* for each region; they are among its calls too */
    uint64_t *long_visits;     /* for each region, those of more than LONG_VISIT_SECONDS */
    struct statistic outside;  /* the main threads' time outside any region */

    /* Main threads, and those that live for a tenth of the run, count as one each. Briefer ones
     * count by their summed lifetimes, which are `brief_ticks`. */
    uint32_t threads;
    uint64_t brief_ticks;
    double start_and_end; /* the mean of the ranks' ticks in MPI_Init and MPI_Finalize */
    struct communication communication;
    struct waits waits;
    struct causes causes;
    struct buffer critical_path; /* of struct critical_part; they add up to the run's length */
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
    struct map forked; /* from a region to a node, plus one, that OpenMP's workers begin in */

    /* While it runs. */
    struct ends ends;
    struct history history;
    struct buffer thread_rows, thread_nodes;
    struct map sized_positions;
    uint32_t *rank_of_region;
};

/* Set `trace` and `selection` first, and if wanted the fields up to `launched` and
 * `communication.on_message`. */
void analysis_run(struct analysis *analysis);

/* The run's length. Sampling begins before the first event, and needs none. */
static inline double analysis_ticks(const struct analysis *analysis)
{
    return (double)MAX_OF(analysis->end - analysis->start,
                          trace_ticks_of_ns(analysis->trace, analysis->samples.elapsed_ns));
}

static inline double analysis_seconds(const struct analysis *analysis)
{
    return trace_seconds(analysis->trace, analysis_ticks(analysis));
}

/* The share of the run that these ticks, summed over all threads, stand for. */
static inline double analysis_share(const struct analysis *analysis, double ticks)
{
    double all = analysis_ticks(analysis) * MAX_OF(analysis->threads, 1U) *
                 (analysis->uses_profile ? 1 : analysis->timeline_share);
    return all > 0 ? ticks / all : 0;
}

/* True if MPI_Init and MPI_Finalize take most of the run, and longer than they do in any short
 * test. */
static inline bool analysis_is_mostly_start_and_end(const struct analysis *analysis)
{
    double ticks = analysis->start_and_end;
    return ticks > analysis_ticks(analysis) / 2 && trace_seconds(analysis->trace, ticks) >= 5;
}

/* True for MPI_Init and MPI_Finalize, which text tables leave out unless they take most of the run.
 */
static inline bool analysis_sets_apart(const struct analysis *analysis, uint32_t region)
{
    return region < IN_GAP && region_is_start_or_end(&trace_regions(analysis->trace)[region]) &&
           !analysis_is_mostly_start_and_end(analysis);
}

/* Also for OUTSIDE_REGIONS and IN_GAP. */
const char *analysis_region_name(const struct analysis *analysis, uint32_t region);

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

static inline uint32_t analysis_node_region(const struct analysis *analysis, uint32_t node)
{
    return node == NONE ? OUTSIDE_REGIONS : analysis_node(analysis, node)->region;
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
                            uint32_t outer);

/* The nearest node with that region, from `node` outwards; or NONE. */
uint32_t analysis_find_outer(const struct analysis *analysis, uint32_t node, uint32_t region);

/* The node's row of quantities, to which the present thread adds its calls and inclusive values. A
 * second row follows. It takes those of them again whose callers are another thread's visits. */
static inline double *analysis_touch(struct analysis *analysis, uint32_t index)
{
    struct node *node = &BUFFER_ITEMS(&analysis->nodes, struct node)[index];
    if (unlikely(!node->is_in_thread))
        *PUSH(&analysis->thread_nodes, uint32_t) = index;
    node->is_in_thread = true;
    return BUFFER_ITEMS(&analysis->thread_rows, double) + 2 * analysis->width * index;
}

struct ended_thread {
    uint32_t rank, number;
    bool is_main;
    uint64_t first, last;
    struct rank_span span;
};

void analysis_end_thread(struct analysis *analysis, const struct ended_thread *thread);
void analysis_end_rank(struct analysis *analysis, uint32_t rank);

/* Adds the figures of later ranks. */
void statistic_merge(struct statistic *statistic, const struct statistic *later);

/* What follows a figure that only the timeline gives, as in " in the 4% of the run that the
 * timeline covers"; or "" if it has no gap. */
struct caveat {
    char text[80];
};
struct caveat timeline_caveat(const struct analysis *analysis);

/* Appends the names along the node's path and a terminator. Very deep paths lose their start.
 * NONE gives the name for the time outside regions. `shown` may be NULL, or rewrites each name. */
void analysis_path(const struct analysis *analysis, uint32_t node, const char *separator,
                   const char *(*shown)(const char *name), struct buffer *path);

/* The visited regions, with the largest total of a quantity first; by name for SIZE_MAX. */
struct buffer analysis_regions_by(const struct analysis *analysis, size_t quantity);

/* The counter of that name, or of another name for the same event; else NONE. */
uint32_t analysis_find_counter(const struct trace *trace, const char *name);

/* The same, or a usage error that lists those of the trace. */
uint32_t analysis_counter_named(const struct trace *trace, const char *name);

#endif
