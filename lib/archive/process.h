/* One process's journal, opened for the archive: its log turned into definitions.
 *
 * Events keep the ids that the journal gave them. `ids` leads from those local ids to rows of the
 * shared definitions, and later becomes the mapping tables of the process's locations. */
#ifndef PAPITRACE_ARCHIVE_PROCESS_H
#define PAPITRACE_ARCHIVE_PROCESS_H

#include "archive/clocks.h"
#include "archive/used_ids.h"
#include "journal/log_reader.h"
#include "journal/snapshot.h"

struct process {
    struct definitions *definitions;
    const char *directory; /* NULL if the process has no journal */
    bool is_running;
    bool survives_read_errors;
    uint32_t process_count;
    const struct buffer *roots; /* of the whole job */
    struct process_row row;
    struct id_mapping ids;
    struct used_ids used;
    bool failed;
    void (*count_progress)(uint64_t bytes); /* may be NULL */

    struct snapshot snapshot;
    struct log_reader log;
    struct clock_evidence clock;
    uint64_t end_tick;
    const char *program;
    struct cursor command;

    struct buffer counters; /* of struct member_row, by id */
    struct buffer sets;     /* of struct cursor over counter ids, by id */
    struct map added_ids;
    struct buffer teams; /* of struct team_entry */
};

/* A journal that is missing or damaged is no failure: the process then has less in it. */
void process_open(struct process *process);

/* Takes an errno, or 0 for none. */
void process_note_read_error(struct process *process, int error);

/* Gives a row the local id that the log names. */
void process_define(struct process *process, enum definition_kind kind, uint64_t id,
                    const void *row);

/* False if the entry is none of MPI's. */
bool process_read_mpi_entry(struct process *process, uint64_t kind, struct cursor *fields);

/* Readies an id for the present location's events. False if it is not defined. */
bool process_use(struct process *process, enum definition_kind kind, uint64_t id);

/* Adds a row that the log does not have, and gives it a local id that is ready for use. */
uint32_t process_add(struct process *process, enum definition_kind kind, const void *row);
uint32_t process_add_string(struct process *process, const char *text);

/* The local id of a shared row that the user can make any number of, or NO_ID beyond the limit. */
uint32_t process_try_add(struct process *process, enum definition_kind kind, uint32_t id);

/* Makes sure that a region id is defined, even if its log entry was lost. */
void process_define_lost_region(struct process *process, uint32_t region);

/* The counter's row, or NULL. */
const struct member_row *process_counter(const struct process *process, uint64_t id);

/* Releases all but `ids`. */
void process_close(struct process *process);

#endif
