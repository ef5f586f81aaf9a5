/* The definitions of a trace, as tables in which equal rows share one id.
 *
 * Every kind is a row of 64-bit fields. The leading ones are its key. If others follow, the first
 * is a priority, and of two rows with the same key the higher wins. A kind refers only to earlier
 * kinds, or to earlier rows of its own, so tables can be merged in one pass. */
#ifndef PAPITRACE_OTF2_DEFINITIONS_H
#define PAPITRACE_OTF2_DEFINITIONS_H

#include "base/buffer.h"
#include "base/map.h"
#include "replay/process_log.h"

#define NO_ID UINT32_MAX

enum definition_kind {
    DEF_STRING,
    DEF_RUNS, /* bytes: the compressed members of a group, or a path */
    DEF_NOTICE,
    DEF_FORMULA,
    DEF_NODE,
    DEF_CLOCK,
    DEF_PROCESS,
    DEF_LOCATION,
    DEF_FACT,
    DEF_REGION,
    DEF_GROUP,
    DEF_COMM,
    DEF_RMA_WINDOW,
    DEF_FILE,
    DEF_FILE_HANDLE,
    DEF_MEMBER,
    DEF_MEMBER_LIST,
    DEF_CLASS,
    DEF_ATTRIBUTE,
    DEF_PARAMETER,
    DEF_CODE,
    DEF_CONTEXT,
    DEF_TIMER,
    DEF_KIND_COUNT
};

struct name_row { /* a notice, a formula, a node or a file */
    uint64_t name;
};

/* Two instants, each as a tick of one clock domain and in nanoseconds of the reference clock. */
struct clock_row {
    uint64_t domain;
    uint64_t priority, sync_count, ticks[2], reference_ns[2], first_real_ns, error_ns;
};

struct process_row {
    uint64_t rank;
    uint64_t priority, name, node, clock, flags, incomplete;
    uint64_t interrupted_calls, calls_after_stop, unknown_records, damaged_log_bytes;
};

struct location_row {
    uint64_t rank, thread;
    uint64_t priority, name, clock, events, first_tick, last_tick, lost_bytes, lost_window;
};

struct fact_row {
    uint64_t rank, thread, name;
    uint64_t priority, value;
};

struct region_row {
    uint64_t paradigm, name, key_file, key_line;
    uint64_t priority, canonical_name, file, line, role;
};

/* MPI's members are ranks. OpenMP's are the threads of one rank. */
struct group_row {
    uint64_t type, runs, paradigm, rank;
};

struct comm_row {
    uint64_t key;
    uint64_t priority, name, group, parent;
};

struct rma_window_row {
    uint64_t key;
    uint64_t priority, name, comm;
};

struct file_handle_row {
    uint64_t key;
    uint64_t priority, file, comm, interface;
    uint64_t unseen_flags; /* of enum open_flag, if no event opens it */
};

struct member_row {
    uint64_t name, description, unit, source, flags;
};

/* The OTF2_Type of a member's values. */
uint8_t member_value_type(const struct member_row *member);

struct member_list_row {
    uint64_t earlier, member;
};

struct class_row {
    uint64_t members, occurrence;
};

struct attribute_row {
    uint64_t name, description, type;
};

struct parameter_row {
    uint64_t name, type;
};

/* A call site has a label: a string that says where it is, and whose text is found last of all. */
struct code_row {
    uint64_t path, identity, address, label;
    uint64_t priority, region, file, line; /* for calling contexts */
};

/* It has either a region or code. */
struct context_row {
    uint64_t parent, region, code;
};

struct timer_row {
    uint64_t period_ns;
};

struct definitions {
    struct table {
        struct buffer rows;
        struct map ids;
    } tables[DEF_KIND_COUNT];
    struct buffer bytes; /* of all strings and runs */
    struct buffer scratch;
    bool failed; /* memory ran out; ids may then be NO_ID */
};

/* For each kind, an array of uint32_t that gives the id in another set of tables. */
struct id_mapping {
    struct buffer ids[DEF_KIND_COUNT];
};

uint32_t definitions_add(struct definitions *definitions, enum definition_kind kind,
                         const void *row);

/* The id of the row with the same key, or NO_ID. */
uint32_t definitions_find(const struct definitions *definitions, enum definition_kind kind,
                          const void *row);

/* The text is made valid UTF-8. */
uint32_t definitions_add_string(struct definitions *definitions, const char *text);

/* The string keeps its id, and is no longer found by either text. */
void definitions_replace_string(struct definitions *definitions, uint64_t id, const char *text);
uint32_t definitions_add_runs(struct definitions *definitions, struct cursor runs);

uint32_t definitions_count(const struct definitions *definitions, enum definition_kind kind);

/* These point into the tables, and last until the next addition. */
const void *definitions_row(const struct definitions *definitions, enum definition_kind kind,
                            uint64_t id);
const char *definitions_string(const struct definitions *definitions, uint64_t id);
struct cursor definitions_runs(const struct definitions *definitions, uint64_t id);

void definitions_pack(const struct definitions *definitions, struct buffer *message);

/* Adds packed definitions, and says in `mapping` which id each of them has here. */
void definitions_merge(struct definitions *definitions, struct cursor *message,
                       struct id_mapping *mapping);
void definitions_release(struct definitions *definitions);

static inline uint32_t id_mapping_count(const struct id_mapping *mapping, enum definition_kind kind)
{
    return (uint32_t)BUFFER_COUNT(&mapping->ids[kind], uint32_t);
}

static inline uint32_t id_mapping_get(const struct id_mapping *mapping, enum definition_kind kind,
                                      uint64_t id)
{
    return id < id_mapping_count(mapping, kind) ? BUFFER_ITEMS(&mapping->ids[kind], uint32_t)[id]
                                                : NO_ID;
}

/* Ids that are skipped map to NO_ID. False when memory has run out. */
bool id_mapping_set(struct id_mapping *mapping, enum definition_kind kind, uint32_t from,
                    uint32_t to);

/* Makes `mapping` lead on through `further`. */
void id_mapping_compose(struct id_mapping *mapping, const struct id_mapping *further);
void id_mapping_release(struct id_mapping *mapping);

#endif
