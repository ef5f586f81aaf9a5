#include "replay/process_log.h"

#include "base/text.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/stream_reader.h"
#include "replay/checkpoint.h"
#include "replay/teams.h"

#include <errno.h>
#include <string.h>

enum {
    SMALL_ID_LIMIT = 1 << 16
};

/* The entries that define the id in their first field. Some need others, whose ids follow a key. */
static const struct {
    uint32_t id_limit;
    enum entry_kind needs[2];
} definitions[ENTRY_LIMIT] = {
    [ENTRY_REGION] = {REGION_ID_MAX + 1, {0}},
    [ENTRY_COUNTER] = {SMALL_ID_LIMIT, {0}},
    [ENTRY_GROUP] = {LOCAL_ID_LIMIT, {0}},
    [ENTRY_COMM] = {LOCAL_ID_LIMIT, {ENTRY_GROUP}},
    [ENTRY_RMA_WINDOW] = {LOCAL_ID_LIMIT, {ENTRY_COMM}},
    [ENTRY_FILE] = {LOCAL_ID_LIMIT, {0}},
    [ENTRY_FILE_HANDLE] = {LOCAL_ID_LIMIT, {ENTRY_COMM, ENTRY_FILE}},
    [ENTRY_DESCRIPTOR] = {LOCAL_ID_LIMIT, {0}},
};

static bool define(struct process_log *log, enum entry_kind kind, struct cursor fields)
{
    uint64_t id = cursor_number(&fields);
    struct cursor after_id = fields;
    uint64_t key_or_paradigm = cursor_number(&fields);
    for (size_t i = 0; i < COUNT_OF(definitions[kind].needs) && definitions[kind].needs[i]; i++)
        if (!process_log_defines(log, definitions[kind].needs[i], cursor_number(&fields)))
            return false;
    if (id >= definitions[kind].id_limit) {
        log->flags |=
            definitions[kind].id_limit == LOCAL_ID_LIMIT ? PROCESS_HAS_TOO_MANY_DEFINITIONS : 0;
        return false;
    }
    enum entry_kind space = kind == ENTRY_DESCRIPTOR ? ENTRY_FILE_HANDLE : kind;
    uint8_t *mark = buffer_slot(&log->defined[space], id, 1);
    if (mark)
        *mark = (uint8_t)(1 + (kind == ENTRY_REGION && key_or_paradigm < UINT8_MAX ? key_or_paradigm
                                                                                   : 0));
    struct cursor *kept = buffer_slot(&log->fields[kind], id, sizeof *kept);
    if (kept)
        *kept = after_id;
    log->failed |= !mark || !kept;
    return mark && kept;
}

static void read_counter_set(struct process_log *log, struct cursor *fields)
{
    uint64_t id = cursor_number(fields);
    struct cursor *set = id < SMALL_ID_LIMIT ? buffer_slot(&log->sets, id, sizeof *set) : NULL;
    if (set)
        *set = *fields;
    log->failed |= log->sets.failed;
}

uint8_t process_log_counters(const struct process_log *log, uint64_t set,
                             uint32_t ids[COUNTERS_PER_SET_MAX])
{
    if (set >= BUFFER_COUNT(&log->sets, struct cursor))
        return 0;
    uint8_t count = 0;
    for (struct cursor rest = BUFFER_ITEMS(&log->sets, struct cursor)[set];
         rest.next != rest.end;) {
        uint64_t id = cursor_number(&rest);
        if (count == COUNTERS_PER_SET_MAX || !process_log_defines(log, ENTRY_COUNTER, id))
            return 0;
        ids[count++] = (uint32_t)id;
    }
    return count;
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

static void read_ring(struct ring_layout *ring, struct cursor *fields)
{
    uint64_t *numbers[] = {&ring->head_end, &ring->head_tick, &ring->base,
                           &ring->size,     &ring->slots_at,  &ring->slot_size};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = cursor_number(fields) & INT64_MAX >> 1;
}

static void read_memory(struct process_log *log, struct cursor *fields)
{
    struct memory_sample sample = {.tick = cursor_number(fields)};
    sample.bytes = cursor_number(fields);
    buffer_append(&log->memory, &sample, sizeof sample);
}

static void read_samples(struct process_log *log, struct cursor *entry)
{
    struct cursor list = cursor_bytes(entry);
    struct cursor *fields = &list;
    while (cursor_left(fields) > 0 && !fields->failed) {
        uint32_t number = (uint32_t)cursor_number(fields);
        struct timed_sample sample = {.tick = cursor_number(fields) & INT64_MAX};
        sample.node = (uint32_t)cursor_number(fields);
        struct thread_snapshot *thread = snapshot_thread(&log->snapshot, number);
        if (thread)
            buffer_append(&thread->samples, &sample, sizeof sample);
        log->failed |= thread && thread->samples.failed;
    }
}

static void read_setting(struct process_log *log, struct cursor fields)
{
    if (strcmp(cursor_text(&fields), setting_definitions[SETTING_SYNC_INTERVAL].name) == 0)
        text_parse_duration(cursor_text(&fields), &log->sync_interval_ns);
}

static void read_thread(struct process_log *log, uint64_t kind, struct cursor *fields)
{
    struct thread_snapshot *thread =
        snapshot_thread(&log->snapshot, (uint32_t)cursor_number(fields));
    if (thread)
        thread->started = true;
    if (thread && kind == ENTRY_THREAD && cursor_left(fields) > 0)
        thread->name = cursor_text(fields);
    if (thread && kind == ENTRY_THREAD_FLAGS)
        thread->flags |= cursor_number(fields);
    if (thread && kind == ENTRY_RING)
        read_ring(&thread->ring, fields);
    if (thread && kind == ENTRY_THREAD_END) {
        thread->ended = true;
        thread->final_size = cursor_number(fields);
    }
}

static void pass_on(const struct process_log *log, uint64_t kind, struct cursor fields)
{
    if (log->on_definition)
        log->on_definition(log->context, (enum entry_kind)kind, fields);
}

static void read_entry(struct process_log *log, uint64_t kind, struct cursor *fields)
{
    switch (kind) {
    case ENTRY_PROCESS:
        cursor_number(fields);
        log->host = cursor_text(fields);
        log->clock_domain = cursor_text(fields);
        log->program = cursor_text(fields);
        log->command = cursor_bytes(fields);
        break;
    case ENTRY_RANK:
        log->flags |= PROCESS_USES_MPI;
        break;
    case ENTRY_CLOCK_POINT:
        read_clock_point(&log->clock, fields);
        break;
    case ENTRY_CLOCK_SYNC:
        read_clock_sync(&log->clock, fields);
        break;
    case ENTRY_MEMORY:
        read_memory(log, fields);
        break;
    case ENTRY_SAMPLES:
        read_samples(log, fields);
        break;
    case ENTRY_SETTING:
        read_setting(log, *fields);
        break;
    case ENTRY_ROOT:
    case ENTRY_FACT:
    case ENTRY_NOTICE:
    case ENTRY_FORMULA:
        pass_on(log, kind, *fields);
        break;
    case ENTRY_END:
        log->flags |= PROCESS_ENDED;
        log->end_tick = cursor_number(fields) & INT64_MAX;
        log->interrupted_calls += cursor_number(fields);
        log->calls_after_stop += cursor_number(fields);
        break;
    case ENTRY_THREAD:
    case ENTRY_THREAD_FLAGS:
    case ENTRY_THREAD_END:
    case ENTRY_RING:
        read_thread(log, kind, fields);
        break;
    case ENTRY_COUNTER_SET:
        read_counter_set(log, fields);
        break;
    case ENTRY_TEAM:
        teams_read_entry(&log->teams, fields);
        break;
    case ENTRY_INCOMPLETE:
        log->incomplete |= cursor_number(fields);
        break;
    default:
        if (kind >= ENTRY_LIMIT || definitions[kind].id_limit == 0)
            log->unknown_entries++;
        else if (define(log, (enum entry_kind)kind, *fields))
            pass_on(log, kind, *fields);
    }
}

void process_log_note_read_error(struct process_log *log, int error)
{
    if (!error)
        return;
    notice_once("cannot read all of the journal in %.600s (%s)", log->directory,
                text_of_error(error));
    log->flags |= PROCESS_HAD_READ_ERROR;
    log->failed |= !log->survives_read_errors;
}

static void read_journal(struct process_log *log)
{
    snapshot_take(&log->snapshot, log->directory);
    int error = errno;
    enum log_state state = log_reader_open(&log->reader, log->directory);
    if (state == LOG_TOO_NEW) {
        notice_once("the journal in %.600s has version %u, and this papitrace reads only up to "
                    "version %u. Use the papitrace that wrote it, or a newer one",
                    log->directory, log->reader.version, JOURNAL_VERSION);
        log->failed = true;
        return;
    }
    if (log->snapshot.failed || (state == LOG_MISSING && errno != ENOENT)) {
        notice_once("cannot read the journal in %.600s (%s)", log->directory,
                    text_of_error(log->snapshot.failed ? error : errno));
        log->failed = true;
        return;
    }
    process_log_note_read_error(log, log->snapshot.read_error);
    if (state == LOG_READABLE || log->snapshot.threads.size > 0)
        log->flags |= PROCESS_HAS_JOURNAL;

    uint64_t kind;
    struct cursor fields;
    while (log_reader_next(&log->reader, &kind, &fields))
        read_entry(log, kind, &fields);
    log->damaged_bytes = log->reader.damaged_bytes;
    if (state == LOG_MISSING && (log->flags & PROCESS_HAS_JOURNAL))
        log->damaged_bytes = sizeof(struct log_header);
    if (log->snapshot.has_only_copies && !(log->flags & PROCESS_ENDED))
        log->flags |= PROCESS_HAS_ONLY_COPIES;
    log->interrupted_calls += log->snapshot.tallies[TALLY_INTERRUPTED];
    log->calls_after_stop += log->snapshot.tallies[TALLY_AFTER_STOP];
    for (size_t i = 0; i < process_log_thread_count(log); i++) {
        struct thread_snapshot *thread =
            &BUFFER_ITEMS(&log->snapshot.threads, struct thread_snapshot)[i];
        log->flags |= thread->flags & THREAD_IS_SHARED ? PROCESS_SHARES_LOCATIONS : 0;
        if (thread->ring.size > 0)
            process_log_note_read_error(
                log, stream_reader_find_tail(log->directory, thread, log->is_running));
    }
}

double process_log_seconds_per_tick(const struct process_log *log)
{
    const struct clock_point *first = &log->clock.first_point;
    const struct clock_point *last = &log->clock.last_point;
    return last->tick > first->tick && last->monotonic_ns > first->monotonic_ns
               ? (double)(last->monotonic_ns - first->monotonic_ns) / 1e9 /
                     (double)(last->tick - first->tick)
               : 1e-9;
}

/* Records on both sides of an edge may share its tick, so the head's last one is left out. */
struct gap process_log_recycled(const struct process_log *log)
{
    struct gap gap = {UINT64_MAX, 0};
    for (size_t i = 0; i < process_log_thread_count(log); i++) {
        const struct thread_snapshot *thread = process_log_thread(log, i);
        struct checkpoint_parts parts = checkpoint_parts_of(thread);
        if (parts.exists && thread->ring.head_tick > 0) {
            gap.from = MIN_OF(gap.from, thread->ring.head_tick - 1);
            gap.to = MAX_OF(gap.to, MAX_OF(parts.tick, thread->ring.head_tick));
        }
    }
    return gap;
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

void process_log_open(struct process_log *log)
{
    log->host = "unknown";
    log->clock_domain = log->program = "";
    log->command = cursor_over(NULL, 0);
    text_parse_duration(setting_definitions[SETTING_SYNC_INTERVAL].preset, &log->sync_interval_ns);
    if (log->directory)
        read_journal(log);
    if (log->is_running && !(log->flags & PROCESS_ENDED))
        extend_to_present(&log->clock, log->clock_domain);
    log->end_tick = MAX_OF(log->end_tick, log->clock.last_point.tick);
    snapshot_thread(&log->snapshot, 0);
    snapshot_sort(&log->snapshot);
    teams_prepare(&log->teams, log->directory, &log->snapshot);
    log->failed |= log->snapshot.failed || log->teams.failed;
}

void process_log_close(struct process_log *log)
{
    snapshot_release(&log->snapshot);
    log_reader_close(&log->reader);
    for (size_t kind = 0; kind < ENTRY_LIMIT; kind++) {
        buffer_release(&log->defined[kind]);
        buffer_release(&log->fields[kind]);
    }
    buffer_release(&log->memory);
    buffer_release(&log->sets);
    buffer_release(&log->teams);
}
