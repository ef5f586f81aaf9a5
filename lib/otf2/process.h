/* One process's part of the archive: its log turned into definitions.
 *
 * Events keep the ids that the journal gave them. `ids` leads from those local ids to rows of
 * the shared definitions, and later becomes the mapping tables of the process's locations. */
#ifndef PAPITRACE_OTF2_PROCESS_H
#define PAPITRACE_OTF2_PROCESS_H

#include "otf2/used_ids.h"
#include "replay/teams.h"

struct process {
    struct definitions *definitions;
    struct process_log log; /* the caller sets its first fields */
    uint32_t process_count;
    const struct buffer *roots; /* of the whole job */
    struct process_row row;
    struct id_mapping ids;
    struct buffer sites; /* of uint32_t, by region: the label of its call site plus one, or 0 */
    struct used_ids used;
    bool failed;
    uint64_t facts_read;

    struct buffer counters; /* of struct member_row, by id */
    struct map added_ids;
    struct map team_comms; /* from a team entry's address to its local id plus one */
};

void process_open(struct process *process);

/* Readies an id for the present location's events. False if it is not defined. */
bool process_use(struct process *process, enum definition_kind kind, uint64_t id);

/* Adds a row that the log does not have, and gives it a local id that is ready for use. */
uint32_t process_add(struct process *process, enum definition_kind kind, const void *row);
uint32_t process_add_string(struct process *process, const char *text);

/* The local id of a shared row that the user can make any number of, or NO_ID beyond the limit. */
uint32_t process_try_add(struct process *process, enum definition_kind kind, uint32_t id);

/* A row for code in this binary, which still needs its address. */
struct code_row process_code_in(struct process *process, const char *path, const char *identity);

/* Readies a region's id, even if its log entry was lost. */
void process_use_region(struct process *process, uint32_t region);

/* The region under which the calls of a RECORD_FAILED_POLLS or RECORD_THROTTLED stand. */
uint32_t process_counted_calls_region(struct process *process, enum record_kind kind);

/* The local id of the team's communicator, which is defined at the first call. */
uint32_t process_use_team(struct process *process, const struct team_entry *team);

/* The string that says where a region is called from, or NO_ID. */
static inline uint32_t site_of(const struct buffer *sites, uint32_t region)
{
    return region < BUFFER_COUNT(sites, uint32_t) ? BUFFER_ITEMS(sites, uint32_t)[region] - 1
                                                  : NO_ID;
}

/* Adds the process's own row to the definitions, and releases all but `ids` and `sites`. */
void process_close(struct process *process);

#endif
