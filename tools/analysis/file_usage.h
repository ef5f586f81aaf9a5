/* What the selected ranks did with each file, through any interface. Ranks are added in order. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_FILE_USAGE_H
#define PAPITRACE_TOOLS_ANALYSIS_FILE_USAGE_H

#include "analysis/profile_file.h"

struct file_figures {
    uint64_t calls[ACTION_COUNT];
    uint64_t bytes_read, bytes_written, ticks;
};

struct rank_figures {
    uint32_t rank;
    struct file_figures figures;
};

/* The reads or the writes of one size class. */
struct sized_calls {
    enum file_action action;
    unsigned size_class;
    uint64_t calls, bytes;
};

struct used_file {
    const char *path;
    struct file_figures total;
    struct buffer ranks; /* of struct rank_figures */
    struct buffer sizes; /* of struct sized_calls; once concluded, by action and size */
};

struct file_usage {
    struct buffer files; /* of struct used_file; once concluded, the longest first */
    struct map positions;
};

/* Some calls of one action and size class. */
struct file_calls {
    enum file_action action;
    uint64_t calls, bytes, ticks;
};

void file_usage_add(struct file_usage *usage, const char *path, uint32_t rank,
                    struct file_calls calls);

/* Takes the part of a profile's thread that follows its bins. */
void file_usage_add_thread(struct file_usage *usage, const struct profile_file *file,
                           const struct stored_process *process, struct stored_thread *thread);

/* Adds what another reader, of later ranks, has packed. */
void file_usage_pack(const struct file_usage *usage, struct buffer *out);
void file_usage_merge(struct file_usage *usage, struct cursor *in);

void file_usage_conclude(struct file_usage *usage);

#endif
