/* What an archive is to be built from, by whom, and how. */
#ifndef PAPITRACE_OTF2_JOB_H
#define PAPITRACE_OTF2_JOB_H

#include "job/crew.h"

struct survey;

struct archive_source {
    uint32_t rank;
    const char *journal; /* its directory, or NULL if the rank has none */
    bool is_running;     /* then its open regions last until now */
    bool is_switched_off;
};

struct archive_options {
    char name[128];
    char description[1024]; /* "" for the command line */
    char machine_name[256]; /* "" for the first host */
    uint64_t event_chunk_size;
    uint64_t definition_chunk_size; /* raised if a definition needs it */
    bool keeps_only_matched;        /* leaves out the messages that lack their other end */
};

/* The members' sources, taken in the members' order, are the ranks 0 to process_count - 1. */
struct archive_job {
    const struct crew *crew;
    const char *folder; /* claimed, so it has a journals directory to build in */
    uint32_t process_count;
    const struct archive_source *sources;
    size_t source_count;
    struct archive_options options; /* only the first member's are used */

    /* For a build after the run. Such a build goes on past what cannot be read. */
    bool is_after_the_run;
    void (*count_progress)(uint64_t journal_bytes);
    void (*inspect)(const struct survey *survey); /* on the first member; empty if all ended */
};

#endif
