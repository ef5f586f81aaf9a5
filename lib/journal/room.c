#include "journal/room.h"

#include "base/text.h"
#include "job/notice.h"
#include "journal/file_system.h"

#include <errno.h>
#include <sys/resource.h>

#define STOPPED "recording stopped early: "
#define STILL_VALID ". The trace is valid up to that point. "

enum {
    USUAL_WINDOW_SIZE = 256 * 1024,
    SMALLEST_WINDOW_SIZE = 16 * 1024,
    LONGEST_UNCHECKED_GROWTH = 64 << 20
};

static struct {
    const char *journal;
    uint64_t max_size;
    uint64_t used;
    uint64_t in_streams;
    uint64_t archive_estimate;
    uint64_t left_to_program;
    uint64_t free_bytes; /* at the last look */
    uint64_t used_at_last_look;
    uint32_t processes;
    bool exhausted;
} room;

static uint64_t file_size_limit(void)
{
    struct rlimit limit;
    bool limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? limit.rlim_cur : UINT64_MAX;
}

void room_start(const char *journal, uint64_t max_size, uint64_t free_bytes)
{
    room.journal = journal;
    room.max_size = max_size;
    room.free_bytes = free_bytes;
    room.left_to_program = free_bytes == UNKNOWN_SPACE ? 0 : free_bytes / 4;
    room.used = room.in_streams = room.archive_estimate = room.used_at_last_look = 0;
    room.processes = 1;
    room.exhausted = false;
}

void room_share_among(uint32_t processes)
{
    room.processes = processes;
}

size_t room_window_size(void)
{
    uint64_t tightest = MIN_OF(room.max_size / 4, file_size_limit() / 16);
    if (room.left_to_program > 0)
        tightest = MIN_OF(tightest, room.left_to_program / 8);
    size_t size = USUAL_WINDOW_SIZE;
    while (size > tightest && size > SMALLEST_WINDOW_SIZE)
        size /= 2;
    return size;
}

void room_charge(uint64_t bytes)
{
    room.used += bytes;
}

/* Asking the file system is slow on a cluster, so the next look waits until it could matter. */
static bool disk_has_room(uint64_t bytes, unsigned expansion)
{
    uint64_t needed = (room.archive_estimate + bytes) * room.processes + room.left_to_program;
    uint64_t spare = room.free_bytes > needed ? room.free_bytes - needed : 0;
    uint64_t safe_growth = spare / 8 / room.processes / (expansion + 1);
    if (room.used - room.used_at_last_look <
        MIN_OF(safe_growth, (uint64_t)LONGEST_UNCHECKED_GROWTH))
        return true;
    room.free_bytes = file_system_at(room.journal).free_bytes;
    room.used_at_last_look = room.used;
    return room.free_bytes >= needed;
}

bool room_take(uint64_t bytes, uint64_t stream_size, unsigned expansion)
{
    if (room.exhausted)
        return false;
    char size[SIZE_TEXT_MAX];
    room.archive_estimate += bytes * expansion;
    room.exhausted = true;
    if (room.used + bytes > room.max_size)
        notice(STOPPED "the journal reached PAPITRACE_MAX_SIZE (%s)" STILL_VALID
                       "Raise that, or record fewer regions",
               text_of_size(size, room.max_size));
    else if (stream_size * expansion > file_size_limit())
        notice(STOPPED "the trace would pass the file size limit (%s)" STILL_VALID
                       "Raise it with ulimit -f",
               text_of_size(size, file_size_limit()));
    else if (!disk_has_room(bytes, expansion))
        notice(STOPPED "the disk is nearly full" STILL_VALID
                       "Free some space, or set PAPITRACE_OUTPUT to a larger disk");
    else
        room.exhausted = false;
    room.used += room.exhausted ? 0 : bytes;
    room.in_streams += room.exhausted || stream_size == 0 ? 0 : bytes;
    return !room.exhausted;
}

void room_fail(const char *action, int error)
{
    if (room.exhausted)
        return;
    room.exhausted = true;
    if (error == ENOENT)
        notice(STOPPED "the journal was deleted or moved. Keep PAPITRACE_OUTPUT and "
                       "PAPITRACE_JOURNAL_DIR out of folders that the job clears");
    else
        notice(STOPPED "could not %s the journal (%s)" STILL_VALID
                       "Check the disk's space and quota, and the limits that ulimit -a shows",
               action, text_of_error(error));
}

bool room_is_exhausted(void)
{
    return room.exhausted;
}

uint64_t room_in_streams(void)
{
    return room.in_streams;
}
