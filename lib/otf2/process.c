#include "otf2/process.h"

#include "base/text.h"
#include "journal/paradigms.h"
#include "otf2/clocks.h"

#include <otf2/otf2.h>

enum {
    TEAM_NESTING_MAX = 256
};

static uint32_t string_of(struct process *process, const char *text)
{
    return definitions_add_string(process->definitions, text);
}

static void define(struct process *process, enum definition_kind kind, uint64_t id, const void *row)
{
    process->failed |= !id_mapping_set(&process->ids, kind, (uint32_t)id,
                                       definitions_add(process->definitions, kind, row));
}

struct code_row process_code_in(struct process *process, const char *path, const char *identity)
{
    return (struct code_row){
        .path = definitions_add_runs(process->definitions, cursor_over(path, strlen(path))),
        .identity = string_of(process, identity),
        .label = NO_ID,
        .region = NO_ID,
        .file = NO_ID};
}

/* Until it is named, a label only has to differ from every other string. */
static void read_site(struct process *process, uint64_t region, struct cursor *fields)
{
    const char *path = cursor_text(fields);
    struct code_row row = process_code_in(process, path, cursor_text(fields));
    row.address = cursor_number(fields);
    char label[64];
    text_format(
        label, sizeof label, "\1site %llx %llx",
        (unsigned long long)hash_mix(
            hash_text(path), hash_text(definitions_string(process->definitions, row.identity))),
        (unsigned long long)row.address);
    row.label = string_of(process, label);
    definitions_add(process->definitions, DEF_CODE, &row);
    uint32_t *site = buffer_slot(&process->sites, region, sizeof *site);
    process->failed |= !site;
    if (site)
        *site = (uint32_t)row.label + 1;
}

static void read_region(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct region_row row = {.key_file = NO_ID, .file = NO_ID};
    row.paradigm = cursor_number(fields) & UINT8_MAX;
    row.role = cursor_number(fields) & UINT8_MAX;
    row.name = row.canonical_name = string_of(process, cursor_text(fields));
    const char *file = cursor_text(fields);
    row.line = cursor_number(fields) & UINT32_MAX;
    if (cursor_left(fields) > 0)
        row.canonical_name = string_of(process, cursor_text(fields));
    if (cursor_left(fields) > 0)
        read_site(process, id, fields);
    if (file[0])
        row.file = string_of(process, file);
    if (!paradigm_traits(row.paradigm)->is_known_by_name) {
        row.key_file = row.file;
        row.key_line = row.line;
    }
    row.priority = (uint64_t)(file[0] != '\0') + (row.role != ROLE_FUNCTION);
    define(process, DEF_REGION, id, &row);
}

static void read_counter(struct process *process, struct cursor *fields)
{
    struct member_row *row = buffer_slot(&process->counters, cursor_number(fields), sizeof *row);
    process->failed |= !row;
    if (!row)
        return;
    row->name = string_of(process, cursor_text(fields));
    const char *description = cursor_text(fields);
    row->unit = string_of(process, cursor_text(fields));
    row->source = cursor_number(fields) & 3;
    row->flags |= cursor_number(fields);
    char full[1024];
    text_format(full, sizeof full, "%.900s%s", description,
                row->flags & COUNTER_ESTIMATE ? ". An estimate, scaled up from multiplexed counts"
                                              : "");
    row->description = string_of(process, full);
}

static void read_group(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct cursor runs = cursor_bytes(fields);
    struct group_row row = {OTF2_GROUP_TYPE_COMM_SELF, NO_ID, PARADIGM_MPI, 0};
    if (cursor_left(&runs) > 0)
        row = (struct group_row){OTF2_GROUP_TYPE_COMM_GROUP,
                                 definitions_add_runs(process->definitions, runs), PARADIGM_MPI, 0};

    /* Readers need this group ahead of all that index into it. */
    definitions_add(process->definitions, DEF_GROUP,
                    &(struct group_row){OTF2_GROUP_TYPE_COMM_LOCATIONS, NO_ID, PARADIGM_MPI, 0});
    define(process, DEF_GROUP, id, &row);
}

static void read_comm(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct comm_row row = {.key = cursor_number(fields)};
    row.group = id_mapping_get(&process->ids, DEF_GROUP, cursor_number(fields));
    row.parent = id_mapping_get(&process->ids, DEF_COMM, cursor_number(fields) - 1);
    row.name = string_of(process, cursor_text(fields));
    row.priority = cursor_number(fields);
    define(process, DEF_COMM, id, &row);
}

static void read_rma_window(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct rma_window_row row = {.key = cursor_number(fields)};
    row.comm = id_mapping_get(&process->ids, DEF_COMM, cursor_number(fields));
    row.name = string_of(process, cursor_text(fields));
    row.priority = cursor_number(fields);
    define(process, DEF_RMA_WINDOW, id, &row);
}

static void read_file(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct name_row row = {string_of(process, cursor_text(fields))};
    define(process, DEF_FILE, id, &row);
}

static void read_file_handle(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct file_handle_row row = {.key = cursor_number(fields)};
    row.comm = id_mapping_get(&process->ids, DEF_COMM, cursor_number(fields));
    row.file = id_mapping_get(&process->ids, DEF_FILE, cursor_number(fields));
    define(process, DEF_FILE_HANDLE, id, &row);
}

static void read_descriptor(struct process *process, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct name_row file = {string_of(process, cursor_text(fields))};
    struct file_handle_row row = {.key =
                                      hash_mix(hash_mix(ENTRY_DESCRIPTOR, process->row.rank), id),
                                  .file = definitions_add(process->definitions, DEF_FILE, &file),
                                  .comm = NO_ID};
    row.interface = cursor_number(fields) == INTERFACE_STDIO ? INTERFACE_STDIO : INTERFACE_POSIX;
    row.unseen_flags = cursor_number(fields);
    define(process, DEF_FILE_HANDLE, id, &row);
}

static void read_notice(struct process *process, struct cursor *fields)
{
    definitions_add(process->definitions, DEF_NOTICE,
                    &(struct name_row){string_of(process, cursor_text(fields))});
}

static void read_formula(struct process *process, struct cursor *fields)
{
    definitions_add(process->definitions, DEF_FORMULA,
                    &(struct name_row){string_of(process, cursor_text(fields))});
}

static void read_fact(struct process *process, struct cursor *fields)
{
    struct fact_row row = {.rank = process->row.rank,
                           .thread = cursor_number(fields),
                           .priority = ++process->facts_read};
    row.name = string_of(process, cursor_text(fields));
    row.value = string_of(process, cursor_text(fields));
    definitions_add(process->definitions, DEF_FACT, &row);
}

static void read_definition(void *process, enum entry_kind kind, struct cursor fields)
{
    static void (*const readers[ENTRY_LIMIT])(struct process *, struct cursor *) = {
        [ENTRY_FACT] = read_fact,
        [ENTRY_NOTICE] = read_notice,
        [ENTRY_FORMULA] = read_formula,
        [ENTRY_REGION] = read_region,
        [ENTRY_COUNTER] = read_counter,
        [ENTRY_GROUP] = read_group,
        [ENTRY_COMM] = read_comm,
        [ENTRY_RMA_WINDOW] = read_rma_window,
        [ENTRY_FILE] = read_file,
        [ENTRY_FILE_HANDLE] = read_file_handle,
        [ENTRY_DESCRIPTOR] = read_descriptor};
    if (readers[kind])
        readers[kind](process, &fields);
}

void process_open(struct process *process)
{
    struct process_log *log = &process->log;
    log->on_definition = read_definition;
    log->context = process;
    process_log_open(log);
    process->failed |= log->failed;

    char name[32] = "Process";
    if (process->process_count > 1 || (log->flags & PROCESS_USES_MPI))
        text_format(name, sizeof name, "MPI Rank %u", (unsigned)process->row.rank);
    process->row.name = string_of(process, name);
    process->row.node = definitions_add(process->definitions, DEF_NODE,
                                        &(struct name_row){string_of(process, log->host)});
    process->row.clock = NO_ID;
    if (log->clock.point_count > 0) {
        struct clock_row clock = clock_fit(&log->clock, hash_text(log->clock_domain));
        process->row.clock = definitions_add(process->definitions, DEF_CLOCK, &clock);
    }
}

static uint64_t added_key(enum definition_kind kind, uint32_t id)
{
    return (uint64_t)kind << 32 | id;
}

bool process_use(struct process *process, enum definition_kind kind, uint64_t id)
{
    if (id_mapping_get(&process->ids, kind, id) == NO_ID)
        return false;
    process->failed |= !used_ids_add(&process->used, kind, (uint32_t)id);
    return true;
}

static uint32_t local_id_of(struct process *process, enum definition_kind kind, uint32_t id)
{
    uint64_t key = added_key(kind, id);
    uint64_t known = map_get(&process->added_ids, key);
    uint32_t local = known ? (uint32_t)(known - 1) : id_mapping_count(&process->ids, kind);
    if (!known)
        process->failed |= !id_mapping_set(&process->ids, kind, local, id) ||
                           !map_put(&process->added_ids, key, (uint64_t)local + 1);
    process_use(process, kind, local);
    return local;
}

uint32_t process_add(struct process *process, enum definition_kind kind, const void *row)
{
    return local_id_of(process, kind, definitions_add(process->definitions, kind, row));
}

uint32_t process_add_string(struct process *process, const char *text)
{
    return local_id_of(process, DEF_STRING, string_of(process, text));
}

uint32_t process_try_add(struct process *process, enum definition_kind kind, uint32_t id)
{
    if (id_mapping_count(&process->ids, kind) < LOCAL_ID_LIMIT ||
        map_get(&process->added_ids, added_key(kind, id)))
        return local_id_of(process, kind, id);
    process->row.flags |= PROCESS_HAS_TOO_MANY_DEFINITIONS;
    return NO_ID;
}

void process_use_region(struct process *process, uint32_t region)
{
    if (process_use(process, DEF_REGION, region))
        return;
    char name[64];
    text_format(name, sizeof name, "lost name %u of rank %u", region, (unsigned)process->row.rank);
    uint32_t string = string_of(process, name);
    struct region_row row = {.paradigm = PARADIGM_USER,
                             .name = string,
                             .key_file = NO_ID,
                             .canonical_name = string,
                             .file = NO_ID,
                             .role = ROLE_FUNCTION};
    define(process, DEF_REGION, region, &row);
    process_use(process, DEF_REGION, region);
}

/* Tools know the regions that the archive makes up by their role and paradigm. */
uint32_t process_counted_calls_region(struct process *process, enum record_kind kind)
{
    bool are_polls = kind == RECORD_FAILED_POLLS;
    struct region_row row = {.paradigm = are_polls ? PARADIGM_MPI : PARADIGM_FUNCTION,
                             .role = OTF2_REGION_ROLE_ARTIFICIAL};
    row.name = row.canonical_name =
        string_of(process, are_polls ? "MPI failed polls" : "Throttled calls");
    row.file = row.key_file = are_polls ? string_of(process, "MPI") : NO_ID;
    return process_add(process, DEF_REGION, &row);
}

static uint32_t define_team(struct process *process, const struct team_entry *team,
                            unsigned nesting)
{
    uint64_t known = map_get(&process->team_comms, (uintptr_t)team);
    if (known)
        return (uint32_t)(known - 1);
    const struct team_entry *parent =
        teams_find(&process->log.teams, team->parent_key, team->parent_instance);
    uint32_t parent_comm =
        parent && nesting < TEAM_NESTING_MAX ? define_team(process, parent, nesting + 1) : NO_ID;

    struct definitions *definitions = process->definitions;
    struct group_row group = {OTF2_GROUP_TYPE_COMM_LOCATIONS, NO_ID, PARADIGM_OPENMP, 0};
    definitions_add(definitions, DEF_GROUP, &group);
    group = (struct group_row){OTF2_GROUP_TYPE_COMM_GROUP,
                               definitions_add_runs(definitions, team->runs), PARADIGM_OPENMP,
                               process->row.rank};
    struct comm_row comm = {.name = string_of(process, ""),
                            .group = definitions_add(definitions, DEF_GROUP, &group),
                            .parent = id_mapping_get(&process->ids, DEF_COMM, parent_comm)};
    uint64_t members = hash_bytes(team->runs.next, cursor_left(&team->runs));
    comm.key = hash_mix(hash_mix(members, process->row.rank + 1), team->parent_key);
    uint32_t id = process_add(process, DEF_COMM, &comm);
    process->failed |= !map_put(&process->team_comms, (uintptr_t)team, (uint64_t)id + 1);
    return id;
}

uint32_t process_use_team(struct process *process, const struct team_entry *team)
{
    uint32_t id = define_team(process, team, 0);
    process_use(process, DEF_COMM, id);
    return id;
}

void process_close(struct process *process)
{
    struct process_row *row = &process->row;
    const struct process_log *log = &process->log;
    row->flags |= log->flags;
    row->incomplete |= log->incomplete;
    row->unknown_records += log->unknown_entries;
    row->interrupted_calls = log->interrupted_calls;
    row->calls_after_stop = log->calls_after_stop;
    row->damaged_log_bytes = log->damaged_bytes;
    definitions_add(process->definitions, DEF_PROCESS, row);

    map_release(&process->log.edits);
    process_log_close(&process->log);
    buffer_release(&process->counters);
    map_release(&process->added_ids);
    map_release(&process->team_comms);
    used_ids_release(&process->used);
}
