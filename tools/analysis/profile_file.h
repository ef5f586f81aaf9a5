/* Reads the profile beside an archive, one process at a time, in the trace's own numbers. A file
 * that is missing or damaged ends the program with a message. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_PROFILE_FILE_H
#define PAPITRACE_TOOLS_ANALYSIS_PROFILE_FILE_H

#include "analysis/trace.h"
#include "journal/format.h"
#include "profile/format.h"

#include <stdio.h>

struct profile_file {
    const struct trace *trace;
    char path[PATH_MAX];
    FILE *in;
    struct buffer entry, sites;
};

/* Either may be NONE. The site is the id of the string that says where it was called from. */
struct stored_region {
    uint32_t region, site;
};

struct stored_process {
    uint32_t rank;
    uint64_t origin;       /* in the archive's ticks. Its other times count from here, in its own */
    double scale;          /* from its own ticks to the archive's */
    struct buffer regions; /* of struct stored_region */
    struct cursor memory;  /* pairs of a time and resident bytes */
    struct cursor threads;
};

/* The parts of a thread are taken from `rest` in this order: paths, traffic, bins, files. */
struct stored_thread {
    uint32_t number;
    uint64_t first, last, spill_ticks;
    size_t counter_count;
    uint32_t
        counters[COUNTERS_PER_SET_MAX]; /* the trace's, or NONE for one that does not accumulate */
    uint64_t reals;
    struct cursor rest;
};

struct stored_path {
    uint32_t parent;       /* 0 for none, or the place of an earlier path plus one */
    uint32_t region, site; /* as in struct stored_region */
    uint64_t columns[COLUMN_COUNTERS];
    double counts[COUNTERS_PER_SET_MAX];
};

struct stored_traffic {
    uint32_t region, site, peer; /* each may be NONE */
    enum traffic_kind kind;
    unsigned size_class;
    uint64_t count, bytes;
};

bool profile_file_exists(const struct trace *trace);
void profile_file_open(struct profile_file *file, const struct trace *trace);
void profile_file_next(struct profile_file *file, uint32_t rank, struct stored_process *process);
void profile_file_close(struct profile_file *file);

/* The fields of the next entry of that kind, which last until the next call. */
struct cursor profile_file_entry(struct profile_file *file, enum profile_entry wanted);

/* False after the last. */
bool stored_next_thread(const struct profile_file *file, struct stored_process *process,
                        struct stored_thread *thread);

/* Each list of a thread begins with its length. */
uint64_t stored_length(const struct profile_file *file, struct stored_thread *thread);
struct stored_path stored_next_path(const struct profile_file *file,
                                    const struct stored_process *process,
                                    struct stored_thread *thread, size_t paths_so_far);
struct stored_traffic stored_next_traffic(const struct profile_file *file,
                                          const struct stored_process *process,
                                          struct stored_thread *thread);

/* Ends the program unless the condition holds. */
void profile_file_require(const struct profile_file *file, bool condition);

#endif
