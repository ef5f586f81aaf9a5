#include "archive/process.h"

#include "archive/teams.h"
#include "base/clock.h"
#include "base/notice.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

/* These bound the memory that a wrong id can claim. */
enum {
    LOCAL_ID_LIMIT = 3000000, /* a mapping table must also fit OTF2's largest chunk */
    SMALL_ID_MAX = (1 << 16) - 1
};

static uint32_t string_of(struct process *process, const char *text)
{
    return definitions_add_string(process->definitions, text);
}

void process_define(struct process *process, enum definition_kind kind, uint64_t id,
                    const void *row)
{
    if (id >= LOCAL_ID_LIMIT)
        process->row.flags |= PROCESS_HAS_TOO_MANY_DEFINITIONS;
    else
        process->failed |= !id_mapping_set(&process->ids, kind, (uint32_t)id,
                                           definitions_add(process->definitions, kind, row));
}

/* The slot for `id` in an array that grows as needed, or NULL. */
static void *slot_of(struct process *process, struct buffer *array, uint64_t id, size_t size)
{
    if (id > SMALL_ID_MAX)
        return NULL;
    if ((id + 1) * size > array->size && !buffer_extend(array, (id + 1) * size - array->size)) {
        process->failed = true;
        return NULL;
    }
    return array->data + id * size;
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
    if (file[0])
        row.file = string_of(process, file);
    if (row.paradigm != PARADIGM_USER) {
        row.key_file = row.file;
        row.key_line = row.line;
    }
    row.priority = (uint64_t)(file[0] != '\0') + (row.role != ROLE_FUNCTION);
    if (id <= REGION_ID_MAX)
        process_define(process, DEF_REGION, id, &row);
}

static void read_counter(struct process *process, struct cursor *fields)
{
    struct member_row *row =
        slot_of(process, &process->counters, cursor_number(fields), sizeof *row);
    if (!row)
        return;
    row->name = string_of(process, cursor_text(fields));
    const char *description = cursor_text(fields);
    row->unit = string_of(process, cursor_text(fields));
    row->source = cursor_number(fields) & 3;
    row->flags |= cursor_number(fields) | MEMBER_DEFINED;
    char full[1024];
    text_format(full, sizeof full, "%.900s%s", description,
                row->flags & COUNTER_ESTIMATE ? ". An estimate, scaled up from multiplexed counts"
                                              : "");
    row->description = string_of(process, full);
}

const struct member_row *process_counter(const struct process *process, uint64_t id)
{
    const struct member_row *rows = BUFFER_ITEMS(&process->counters, struct member_row);
    return id < BUFFER_COUNT(&process->counters, struct member_row) && rows[id].flags ? &rows[id]
                                                                                      : NULL;
}

static void read_counter_set(struct process *process, struct cursor *fields)
{
    struct cursor *set = slot_of(process, &process->sets, cursor_number(fields), sizeof *set);
    if (set)
        *set = *fields;
}

static void read_clock_point(struct clock_evidence *clock, struct cursor *fields)
{
    clock->last_point.tick = cursor_number(fields) & INT64_MAX;
    clock->last_point.monotonic_ns = cursor_number(fields);
    clock->last_point.real_ns = cursor_number(fields);
    if (clock->point_count++ == 0)
        clock->first_point = clock->last_point;
}

static void read_clock_sync(struct clock_evidence *clock, struct cursor *fields)
{
    clock->last_sync.tick = cursor_number(fields) & INT64_MAX;
    uint64_t monotonic_ns = cursor_number(fields);
    clock->last_sync.reference_ns = cursor_number(fields);
    clock->last_sync.error_ns = cursor_number(fields);
    if (clock->sync_count++ == 0) {
        clock->first_sync = clock->last_sync;
        clock->first_sync_shift_ns = clock->last_sync.reference_ns - monotonic_ns;
    }
}

static void read_thread(struct process *process, uint64_t kind, struct cursor *fields)
{
    struct thread_snapshot *thread =
        snapshot_thread(&process->snapshot, (uint32_t)cursor_number(fields));
    if (thread)
        thread->started = true;
    if (thread && kind == ENTRY_THREAD && cursor_left(fields) > 0)
        thread->name = cursor_text(fields);
    if (thread && kind == ENTRY_THREAD_FLAGS)
        thread->flags |= cursor_number(fields);
    if (thread && kind == ENTRY_THREAD_END) {
        thread->ended = true;
        thread->final_size = cursor_number(fields);
    }
}

struct identity {
    const char *host;
    const char *clock_domain;
};

static void read_entry(struct process *process, struct identity *identity, uint64_t kind,
                       struct cursor *fields)
{
    switch (kind) {
    case ENTRY_PROCESS:
        cursor_number(fields);
        identity->host = cursor_text(fields);
        identity->clock_domain = cursor_text(fields);
        process->program = cursor_text(fields);
        process->command = cursor_bytes(fields);
        break;
    case ENTRY_RANK:
        process->row.flags |= PROCESS_USES_MPI;
        break;
    case ENTRY_SETTING:
    case ENTRY_ROOT:
        break;
    case ENTRY_CLOCK_POINT:
        read_clock_point(&process->clock, fields);
        break;
    case ENTRY_CLOCK_SYNC:
        read_clock_sync(&process->clock, fields);
        break;
    case ENTRY_NOTICE:
    case ENTRY_FORMULA:
        definitions_add(process->definitions, kind == ENTRY_NOTICE ? DEF_NOTICE : DEF_FORMULA,
                        &(struct name_row){string_of(process, cursor_text(fields))});
        break;
    case ENTRY_END:
        process->row.flags |= PROCESS_ENDED;
        process->end_tick = cursor_number(fields) & INT64_MAX;
        process->row.interrupted_calls += cursor_number(fields);
        process->row.calls_after_stop += cursor_number(fields);
        break;
    case ENTRY_THREAD:
    case ENTRY_THREAD_FLAGS:
    case ENTRY_THREAD_END:
        read_thread(process, kind, fields);
        break;
    case ENTRY_REGION:
        read_region(process, fields);
        break;
    case ENTRY_COUNTER:
        read_counter(process, fields);
        break;
    case ENTRY_COUNTER_SET:
        read_counter_set(process, fields);
        break;
    case ENTRY_TEAM:
        teams_read_entry(process, fields);
        break;
    case ENTRY_INCOMPLETE:
        process->row.incomplete |= cursor_number(fields);
        break;
    default:
        process->row.unknown_records += !process_read_mpi_entry(process, kind, fields);
    }
}

void process_note_read_error(struct process *process, int error)
{
    if (!error)
        return;
    notice_once("cannot read all of the journal in %.600s (%s)", process->directory,
                text_of_error(error));
    process->row.flags |= PROCESS_HAD_READ_ERROR;
    process->failed |= !process->survives_read_errors;
}

static void read_journal(struct process *process, struct identity *identity)
{
    snapshot_take(&process->snapshot, process->directory);
    int error = errno;
    enum log_state state = log_reader_open(&process->log, process->directory);
    if (state == LOG_TOO_NEW) {
        notice_once("the journal in %.600s has version %u, and this papitrace reads only up to "
                    "version %u. Use the papitrace that wrote it, or a newer one",
                    process->directory, process->log.version, JOURNAL_VERSION);
        process->failed = true;
        return;
    }
    if (process->snapshot.failed || (state == LOG_MISSING && errno != ENOENT)) {
        notice_once("cannot read the journal in %.600s (%s)", process->directory,
                    text_of_error(process->snapshot.failed ? error : errno));
        process->failed = true;
        return;
    }
    process_note_read_error(process, process->snapshot.read_error);
    if (state == LOG_READABLE || process->snapshot.threads.size > 0)
        process->row.flags |= PROCESS_HAS_JOURNAL;

    uint64_t kind;
    struct cursor fields;
    while (log_reader_next(&process->log, &kind, &fields))
        read_entry(process, identity, kind, &fields);
    process->row.damaged_log_bytes = process->log.damaged_bytes;
    if (state == LOG_MISSING && (process->row.flags & PROCESS_HAS_JOURNAL))
        process->row.damaged_log_bytes = sizeof(struct log_header);
    if (process->snapshot.has_only_copies && !(process->row.flags & PROCESS_ENDED))
        process->row.flags |= PROCESS_HAS_ONLY_COPIES;
    process->row.interrupted_calls += process->snapshot.tallies[TALLY_INTERRUPTED];
    process->row.calls_after_stop += process->snapshot.tallies[TALLY_AFTER_STOP];
}

/* A hung process logs nothing, but if it shares our clock we can take a point for it. On another
 * host its helper thread does that. */
static void extend_to_present(struct clock_evidence *clock, const char *domain)
{
    for (int monotonic = 0; monotonic <= 1; monotonic++) {
        char ours[CLOCK_DOMAIN_MAX];
        clock_choose(monotonic);
        clock_domain(ours);
        if (clock->point_count > 0 && strcmp(ours, domain) == 0) {
            clock->last_point = clock_take_point();
            clock->point_count++;
            return;
        }
    }
}

void process_open(struct process *process)
{
    struct identity identity = {"unknown", ""};
    process->program = "";
    process->command = cursor_over(NULL, 0);
    if (process->directory)
        read_journal(process, &identity);
    if (process->is_running && !(process->row.flags & PROCESS_ENDED))
        extend_to_present(&process->clock, identity.clock_domain);
    snapshot_thread(&process->snapshot, 0);
    snapshot_sort(&process->snapshot);
    teams_sort(process);
    process->failed |= process->snapshot.failed;

    char name[32] = "Process";
    if (process->process_count > 1 || (process->row.flags & PROCESS_USES_MPI))
        text_format(name, sizeof name, "MPI Rank %u", (unsigned)process->row.rank);
    process->row.name = string_of(process, name);
    process->row.node = definitions_add(process->definitions, DEF_NODE,
                                        &(struct name_row){string_of(process, identity.host)});
    process->row.clock = NO_ID;
    if (process->clock.point_count > 0) {
        struct clock_row clock = clock_fit(&process->clock, hash_text(identity.clock_domain));
        process->row.clock = definitions_add(process->definitions, DEF_CLOCK, &clock);
    }
    process->end_tick = MAX_OF(process->end_tick, process->clock.last_point.tick);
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

void process_define_lost_region(struct process *process, uint32_t region)
{
    char name[64];
    text_format(name, sizeof name, "lost name %u of rank %u", region, (unsigned)process->row.rank);
    uint32_t string = string_of(process, name);
    struct region_row row = {.paradigm = PARADIGM_USER,
                             .name = string,
                             .key_file = NO_ID,
                             .canonical_name = string,
                             .file = NO_ID,
                             .role = ROLE_FUNCTION};
    process_define(process, DEF_REGION, region, &row);
    process_use(process, DEF_REGION, region);
}

void process_close(struct process *process)
{
    snapshot_release(&process->snapshot);
    log_reader_close(&process->log);
    buffer_release(&process->counters);
    buffer_release(&process->sets);
    buffer_release(&process->teams);
    map_release(&process->added_ids);
    used_ids_release(&process->used);
}
