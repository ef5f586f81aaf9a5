/* Where this process's trace is meant to go, before any folder is claimed. */
#ifndef PAPITRACE_FOLDER_OUTPUT_H
#define PAPITRACE_FOLDER_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct output {
    char folder[PATH_MAX]; /* for the whole job; absolute, so chdir does not move it */
    char own[PATH_MAX];    /* for this process, should it never start MPI */
    bool generated;        /* the name is ours, so it must be a new folder */
    bool created;
    int error;
    uint64_t setting_hash;

    bool is_for_job; /* the setting has %j, so all the runs of this batch job share the folder */
    bool has_settled;
    uint64_t run_key;
    char unsettled_own[PATH_MAX]; /* may hold the staging directory */
};

/* Replaces the generated name, except among several launched processes, which must agree on one. */
void output_set_default(const char *folder);

void output_choose(struct output *output);
bool output_setting_has_changed(const struct output *output);

/* The first run of a batch job keeps the job's folder, and each later one gets a folder in it that
 * is named for its attempt and step. All processes of a run get the same. Call this before a claim.
 */
void output_settle_in_job(struct output *output);

/* For a forked child of a process that writes to `parent_folder`. */
void output_choose_for_child(struct output *output, const char *parent_folder);

/* Creates a uniquely named directory for the journal. Sets errno on failure. */
bool output_create_staging(struct output *output, char staging[PATH_MAX]);

/* Removes the folders that were made for the staging directory, where they are empty again.
 * `claimed` is the folder that holds the trace, or "". */
void output_tidy(const struct output *output, const char *claimed);

#endif
