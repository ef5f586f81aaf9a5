#include "journal/room.h"

#include "base/notice.h"
#include "base/text.h"
#include "journal/journal.h"

#include <sys/resource.h>
#include <sys/statvfs.h>

#define STOPPED "recording stopped early: "
#define STILL_VALID ". The trace is valid up to that point. "

enum {
    USUAL_WINDOW_SIZE = 256 * 1024,
    SMALLEST_WINDOW_SIZE = 16 * 1024,
    LONGEST_UNCHECKED_GROWTH = 64 << 20
};

static struct {
    uint64_t max_size;
    uint64_t used;
    uint64_t archive_estimate;
    uint64_t left_to_program;
    uint64_t next_disk_check;
    uint32_t processes;
    bool exhausted;
} room;

static uint64_t free_space(void)
{
    struct statvfs status;
    if (statvfs(journal_directory(), &status) != 0 || status.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)status.f_bavail * status.f_frsize;
}

static uint64_t file_size_limit(void)
{
    struct rlimit limit;
    bool limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? limit.rlim_cur : UINT64_MAX;
}

void room_start(uint64_t max_size)
{
    uint64_t space = free_space();
    room.max_size = max_size;
    room.left_to_program = space == UINT64_MAX ? 0 : space / 4;
    room.used = room.archive_estimate = room.next_disk_check = 0;
    room.processes = 1;
    room.exhausted = false;
}

void room_share_among(uint32_t processes)
{
    room.processes = processes;
    room.next_disk_check = 0;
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
    if (room.used < room.next_disk_check)
        return true;
    uint64_t needed = (room.archive_estimate + bytes) * room.processes + room.left_to_program;
    uint64_t space = free_space();
    if (space < needed)
        return false;
    uint64_t safe_growth = (space - needed) / 8 / room.processes / (expansion + 1);
    room.next_disk_check = room.used + MIN_OF(safe_growth, (uint64_t)LONGEST_UNCHECKED_GROWTH);
    return true;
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
    return !room.exhausted;
}

void room_fail(const char *action, int error)
{
    if (room.exhausted)
        return;
    room.exhausted = true;
    notice(STOPPED "could not %s the journal (%s)" STILL_VALID
                   "Check the disk's space and quota, and the limits that ulimit -a shows",
           action, text_of_error(error));
}

bool room_is_exhausted(void)
{
    return room.exhausted;
}

uint64_t room_used(void)
{
    return room.used;
}
