/* The profile's layout on disk, which doc/profile.md specifies. No number here may ever change. */
#ifndef PAPITRACE_PROFILE_FORMAT_H
#define PAPITRACE_PROFILE_FORMAT_H

#include <stdint.h>

#define PROFILE_MAGIC UINT64_C(0x4652505449504150) /* "PAPITPRF" */
#define PROFILE_VERSION 1U

/* The file has the header of a journal's log, and entries that are framed like its entries. */
enum profile_entry {
    PROFILE_JOB = 1,
    PROFILE_PROCESS = 2,
    PROFILE_SITES = 3, /* of the process that follows */
    PROFILE_CODE = 4,
    PROFILE_SAMPLES = 5
};

enum {
    HISTOGRAM_BUCKETS = 48, /* bucket N counts the visits of 2^(N-1) ticks up to 2^N */
    SHAPE_BINS = 64
};

/* The numbers of a call path. While it is being summed up, a minimum is kept as the maximum of
 * its complement. */
enum path_column {
    COLUMN_MOST,
    COLUMN_LEAST,
    COLUMN_LAST_LEAVE,
    COLUMN_FIRST_ENTER,
    COLUMN_VISITS,
    COLUMN_TICKS,
    COLUMN_HISTOGRAM,
    COLUMN_COUNTERS = COLUMN_HISTOGRAM + HISTOGRAM_BUCKETS
};

enum traffic_kind {
    TRAFFIC_SENT,
    TRAFFIC_RECEIVED,
    TRAFFIC_COLLECTIVE, /* its bytes are those that it sent */
    TRAFFIC_FAILED_POLL,
    TRAFFIC_KIND_COUNT
};

/* The numbers of a time bin are the ticks in each activity, and then the counters. */
enum activity {
    ACTIVITY_COMPUTE,
    ACTIVITY_MPI,
    ACTIVITY_IO,
    ACTIVITY_COUNT
};

/* The limits that a thread has met. */
enum profile_flag {
    PROFILE_MERGES_PATHS = 1,
    PROFILE_MERGES_TRAFFIC = 2,
    PROFILE_MISSES_DISCARDS = 4
};

/* The number of bits that a size or a duration needs. */
static inline unsigned size_class_of(uint64_t amount)
{
    return amount ? 64 - (unsigned)__builtin_clzll(amount) : 0;
}

#endif
