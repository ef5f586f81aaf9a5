/* The one analysis behind report, view, export and diff: a single pass over the events. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_ANALYSIS_H
#define PAPITRACE_TOOLS_ANALYSIS_ANALYSIS_H

#include "analysis/communication.h"
#include "analysis/waits.h"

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
    struct efficiency efficiency;
    uint64_t start, end; /* of the selected events */
    uint64_t visits;
    uint64_t flush_ticks, thread_ticks;
    uint64_t shortest_visit;
};

/* Set `trace` and `selection` first, and `communication.on_message` if wanted. */
void analysis_run(struct analysis *analysis);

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
