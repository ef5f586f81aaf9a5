#include "journal/journal.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/hash.h"
#include "journal/file.h"
#include "journal/file_system.h"
#include "journal/mirror.h"
#include "journal/room.h"
#include "journal/window.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* About ten seconds at the usual tick rates. */
#define LONGEST_CLOCK_POINT_GAP (UINT64_C(1) << 35)

_Atomic uint64_t journal_clock_point_due;

static struct {
    bool is_open;
    char directory[PATH_MAX];
    struct journal_file log;
    uint64_t log_size;
    uint64_t first_tick;
    struct buffer entry;
} journal = {.entry.paged = true};

bool journal_open(const char *directory, uint64_t max_size, const char *window_directory)
{
    const struct log_header header = {LOG_MAGIC, JOURNAL_VERSION, ~JOURNAL_VERSION};
    journal.log = (struct journal_file){.name = LOG_FILE, .shows_life = true};
    journal.log_size = sizeof header;
    journal.is_open = path_format(journal.directory, "%s", directory) &&
                      journal_file_write(&journal.log, &header, sizeof header, 0);
    if (journal.is_open) {
        struct file_system file_system = file_system_at(directory);
        room_start(max_size, file_system.free_bytes);
        mirror_start(window_directory, file_system.suits_windows);
        journal.first_tick = 0;
        return true;
    }
    int error = errno;
    journal_file_close(&journal.log);
    errno = error;
    return false;
}

void journal_close(void)
{
    if (journal.is_open)
        mirror_stop();
    windows_forget();
    journal_file_close(&journal.log);
    journal.is_open = false;
}

bool journal_is_open(void)
{
    return journal.is_open;
}

const char *journal_directory(void)
{
    return journal.directory;
}

bool journal_move(const char *directory)
{
    return rename(journal.directory, directory) == 0 &&
           path_format(journal.directory, "%s", directory);
}

struct buffer *journal_entry(enum entry_kind kind)
{
    buffer_clear(&journal.entry);
    buffer_extend(&journal.entry, sizeof(struct entry_header));
    buffer_put_number(&journal.entry, kind);
    return &journal.entry;
}

bool journal_entry_commit(void)
{
    struct buffer *entry = &journal.entry;
    if (!journal.is_open)
        return false;
    if (entry->failed) {
        room_fail("extend", ENOMEM);
        return false;
    }
    struct entry_header header = {.length = (uint32_t)(entry->size - sizeof header)};
    header.checksum = (uint32_t)hash_bytes(entry->data + sizeof header, header.length);
    memcpy(entry->data, &header, sizeof header);
    if (!journal_file_write(&journal.log, entry->data, entry->size, journal.log_size)) {
        room_fail("write", errno);
        return false;
    }
    journal.log_size += entry->size;
    room_charge(entry->size);
    return true;
}

bool journal_log_numbers(enum entry_kind kind, const uint64_t *numbers, size_t count)
{
    struct buffer *entry = journal_entry(kind);
    for (size_t i = 0; i < count; i++)
        buffer_put_number(entry, numbers[i]);
    return journal_entry_commit();
}

uint64_t journal_log_clock_point(void)
{
    struct clock_point point = clock_take_point();
    JOURNAL_LOG(ENTRY_CLOCK_POINT, point.tick, point.monotonic_ns, point.real_ns);
    if (journal.first_tick == 0)
        journal.first_tick = point.tick;
    journal_clock_point_due =
        point.tick + MIN_OF((point.tick - journal.first_tick) * 8, LONGEST_CLOCK_POINT_GAP);
    return point.tick;
}

void journal_log_clock_point_now_and_then(void)
{
    if (journal.is_open && clock_tick() >= journal_clock_point_due)
        journal_log_clock_point();
}

int journal_log_descriptor(void)
{
    return journal.log.is_open ? journal.log.fd : -1;
}
