#include "journal/log.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/process.h"
#include "host/stacks.h"
#include "journal/entry.h"
#include "journal/file.h"
#include "journal/room.h"

#include <errno.h>

/* About ten seconds at the usual tick rates. */
#define LONGEST_CLOCK_POINT_GAP (UINT64_C(1) << 35)

enum {
    SHORTEST_MEMORY_GAP_NS = 10000000,
    MEMORY_SAMPLES_IN_RUN = 64
};

_Atomic uint64_t journal_clock_point_due;

static struct journal_file file;
static uint64_t file_size; /* 0 while the log is closed */
static uint64_t first_tick;
static uint64_t opened_ns, memory_due_ns;

int journal_log_open(const char *directory)
{
    const struct log_header header = {LOG_MAGIC, JOURNAL_VERSION, ~JOURNAL_VERSION};
    file = (struct journal_file){.directory = directory, .name = LOG_FILE, .shows_life = true};
    first_tick = 0;
    opened_ns = clock_monotonic_ns();
    memory_due_ns = opened_ns + SHORTEST_MEMORY_GAP_NS;
    file_size = sizeof header;
    int error = journal_file_write(&file, &header, sizeof header, 0) ? 0 : errno;
    if (error)
        journal_log_close();
    return error;
}

void journal_log_close(void)
{
    journal_file_close(&file);
    file_size = 0;
}

struct request {
    enum entry_kind kind;
    const struct log_field *fields;
    size_t count;
    bool is_written;
};

static void append(void *opaque)
{
    static struct buffer entry = {.paged = true};
    struct request *request = opaque;
    if (file_size == 0)
        return;
    buffer_clear(&entry);
    buffer_extend(&entry, sizeof(struct entry_header));
    buffer_put_number(&entry, request->kind);
    for (const struct log_field *field = request->fields; field < request->fields + request->count;
         field++) {
        buffer_put_number(&entry, field->number);
        buffer_append(&entry, field->bytes, field->bytes ? field->number : 0);
    }
    if (entry.failed) {
        room_fail("extend", ENOMEM);
        return;
    }

    entry_seal(entry.data, entry.size);
    if (!journal_file_write(&file, entry.data, entry.size, file_size)) {
        room_fail("write", errno);
        return;
    }
    file_size += entry.size;
    room_charge(entry.size);
    request->is_written = true;
}

bool journal_log(enum entry_kind kind, const struct log_field *fields, size_t count)
{
    struct request request = {kind, fields, count, false};
    stack_call_guarded(LOCK_JOURNAL, append, &request);
    return request.is_written;
}

uint64_t journal_log_clock_point(void)
{
    GUARD(LOCK_JOURNAL);
    struct clock_point point = clock_take_point();
    JOURNAL_LOG(ENTRY_CLOCK_POINT, log_number(point.tick), log_number(point.monotonic_ns),
                log_number(point.real_ns));
    if (first_tick == 0)
        first_tick = point.tick;
    journal_clock_point_due =
        point.tick + MIN_OF((point.tick - first_tick) * 8, LONGEST_CLOCK_POINT_GAP);
    return point.tick;
}

void journal_log_clock_point_if_due(void)
{
    GUARD(LOCK_JOURNAL);
    if (file_size > 0 && clock_tick() >= journal_clock_point_due)
        journal_log_clock_point();
}

uint64_t journal_log_first_tick(void)
{
    GUARD(LOCK_JOURNAL);
    return first_tick;
}

void journal_log_memory_if_due(void)
{
    GUARD(LOCK_JOURNAL);
    uint64_t now = clock_monotonic_ns();
    if (file_size == 0 || now < memory_due_ns)
        return;
    memory_due_ns =
        now + MAX_OF((now - opened_ns) / MEMORY_SAMPLES_IN_RUN, (uint64_t)SHORTEST_MEMORY_GAP_NS);
    uint64_t bytes = process_resident_bytes();
    if (bytes > 0)
        JOURNAL_LOG(ENTRY_MEMORY, log_number(clock_tick()), log_number(bytes));
}

int journal_log_descriptor(void)
{
    return file.is_open ? file.fd : -1;
}
