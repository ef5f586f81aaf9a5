/* Finds the unfinished runs in a folder, and what their journals say about themselves. */
#ifndef PAPITRACE_TOOLS_COMMANDS_FINISH_RUNS_H
#define PAPITRACE_TOOLS_COMMANDS_FINISH_RUNS_H

#include "otf2/archive.h"

enum {
    CLOCK_SKEW_SECONDS = 120 /* between this host and the file server, at the most */
};

struct found_journal {
    char *directory;
    char *host;
    uint32_t rank;
    uint32_t ranks;  /* 0 if the process never joined others */
    uint64_t run_id; /* likewise */
    uint32_t version;
    long pid;
    uint64_t identity;
    uint64_t sync_interval_ns;
    bool is_starting; /* it is so new that its log does not yet name a process */
    bool is_released; /* its process has ended it, and left it for later */
};

struct run {
    char *folder;
    bool is_claimed; /* else `folder` is only where the journal was staged or set aside */
    uint64_t run_id;
    uint32_t ranks;
    struct buffer journals; /* of struct found_journal */
};

struct findings {
    bool only_looks;    /* and leaves what a death has left behind */
    struct buffer runs; /* of struct run, the oldest of a folder first */
    size_t finished_count;
    bool failed; /* a folder could not be read, which has been reported */
};

void runs_find(struct findings *findings, const char *folder);
void runs_release(struct findings *findings);

/* An array to be freed, with NULL for a rank that has none. */
const struct found_journal **run_journals_by_rank(const struct run *run);

/* The options that the run's first journal asks for. */
struct archive_options run_archive_options(const struct run *run);

#endif
