/* Everything that the viewer shows, as series of intervals in a temporary file. The intervals of a
 * series do not overlap, and carry running sums, so any stretch of one is summed in two lookups.
 * Times are nanoseconds into the trace. */
#ifndef PAPITRACE_TOOLS_COMMANDS_VIEW_INDEX_H
#define PAPITRACE_TOOLS_COMMANDS_VIEW_INDEX_H

#include "analysis/sorter.h"
#include "common/support.h"

/* page/series.js has the same numbers. Each comment gives the subject, the detail, and the values.
 */
enum series_kind {
    SERIES_VISITS, /* node, call site; as in enum visit_value */
    SERIES_WAITS,  /* node, call site, with the pattern as `level`; 0, or another rank that it waits
                      for, plus one */
    SERIES_CAUSES, /* node, or the call site where others waited; the waiting that it caused */
    SERIES_CRITICAL, /* none */
    SERIES_POLLING,  /* none */
    SERIES_COUNTER,  /* counter; the rise, or the reading times the duration */
    SERIES_MESSAGES, /* the receiving location; as in enum message_value. Each is a point in time */

    /* For a trace whose timeline lacks a part of the run. Each has one interval. */
    SERIES_ALL_VISITS,
    SERIES_ALL_MESSAGES
};

/* Two for each counter follow: the inclusive count, and the exclusive one. */
enum visit_value {
    VISIT_CALLS,
    VISIT_OWN_TIME,
    VISIT_LABEL, /* the place of its parameters among the labels, plus one */
    VISIT_COUNTERS
};

enum message_value {
    MESSAGE_BYTES,
    MESSAGE_FLIGHT,
    MESSAGE_TAG,
    MESSAGE_VALUES
};

/* All from RECORD_PARTS on are sums over the series up to and including the record. */
enum record_field {
    RECORD_START,
    RECORD_END,
    RECORD_PARTS, /* the intervals that were merged into it */
    RECORD_BUSY,
    RECORD_VALUES
};

struct series_key {
    uint32_t kind, location, subject, detail;
    uint32_t level; /* of a visit, how many others of its thread are open around it */
};

struct series {
    struct series_key key;
    uint32_t width; /* doubles in a record */
    size_t count;
    double longest_start, longest; /* of messages, the longest flight */
    struct buffer chunks;          /* of uint64_t, the places in the file */
    struct buffer tail;            /* the records that are not yet there */
};

struct trace_index {
    struct buffer series;
    struct buffer labels; /* of char * */
    double grain;         /* intervals within one stretch of this length are merged; or 0 */
    struct map positions;
    struct scratch file;
    const char *mapping;
};

enum {
    CHUNK_RECORDS = 1024
};

static inline uint64_t series_hash(struct series_key key)
{
    uint64_t hash = hash_mix(0, key_pair(key.kind + 1, key.level));
    return hash_mix(hash_mix(hash, key_pair(key.location, key.subject)), key.detail);
}

static inline uint32_t index_count_series(const struct trace_index *index)
{
    return (uint32_t)BUFFER_COUNT(&index->series, struct series);
}

static inline struct series *index_series(const struct trace_index *index, uint32_t number)
{
    return &BUFFER_ITEMS(&index->series, struct series)[number];
}

/* The number of the series, which is new the first time. */
uint32_t index_find(struct trace_index *index, struct series_key key, uint32_t value_count);

struct interval {
    double start, end;
    double parts, busy;
    const double *values;
};

/* It must not end before the one before it. An overlap with that one is cut off. */
void index_add(struct trace_index *index, uint32_t number, struct interval interval);

/* Frees the memory of a series to which nothing more is added. */
void index_close_series(struct trace_index *index, uint32_t number);

/* After this the index can be read, and nothing can be added. */
void index_seal(struct trace_index *index);

static inline const double *index_record(const struct trace_index *index,
                                         const struct series *series, size_t place)
{
    uint64_t chunk = BUFFER_ITEMS(&series->chunks, uint64_t)[place / CHUNK_RECORDS];
    return (const double *)(const void *)(index->mapping + chunk) +
           place % CHUNK_RECORDS * series->width;
}

/* The first place between two whose start, or end, is later than that time; else the second. */
size_t index_first_after(const struct trace_index *index, const struct series *series,
                         enum record_field field, double time, size_t low, size_t high);

#endif
