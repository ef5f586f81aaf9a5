/* Builds an OTF2 archive from journals. A serial program at exit, the ranks in MPI_Finalize and
 * papitrace finish run this same code, each with its own crew. */
#ifndef PAPITRACE_OTF2_ARCHIVE_H
#define PAPITRACE_OTF2_ARCHIVE_H

#include "job/crew.h"

struct definitions;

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
};

struct archive_options archive_options_from_settings(void);

/* The members' sources, taken in the members' order, are the ranks 0 to process_count - 1. */
struct archive_job {
    const struct crew *crew;
    const char *folder; /* claimed, so it has a journals directory to build in */
    uint32_t process_count;
    const struct archive_source *sources;
    size_t source_count;
    struct archive_options options; /* the first member's count */

    /* For a build after the run. Such a build goes on past what cannot be read. */
    bool is_after_the_run;
    void (*count_progress)(uint64_t journal_bytes);
    void (*inspect)(const struct definitions *unified); /* called on the first member */
};

enum archive_result {
    ARCHIVE_FAILED,  /* a notice has said why, and the folder is as it was */
    ARCHIVE_PARTIAL, /* the journals may hold something that the archive does not */
    ARCHIVE_WHOLE
};

/* Collective, with the same result on every member. */
enum archive_result archive_build(const struct archive_job *job);

/* Collective. Frees the folder for the next run: the journals of a whole archive are removed, and
 * those of a partial one are set aside. */
void archive_retire_journals(const struct archive_job *job, enum archive_result result);

#endif
