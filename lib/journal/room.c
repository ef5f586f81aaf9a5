#include "journal/room.h"

#include "base/text.h"
#include "job/notice.h"
#include "journal/file_system.h"
#include "journal/format.h"

#include <errno.h>
#include <sys/resource.h>

#define STOPPED "recording stopped early: "
#define GAP "the timeline keeps only its beginning and its end, as "
#define STILL_WHOLE ". The totals still cover the whole run. "

enum {
    USUAL_WINDOW_SIZE = 256 * 1024,
    LATER_WINDOW_SIZE = 32 * 1024,
    FULL_WINDOWS_MAX = 64,
    USUAL_EXPANSION = 4,
    LONGEST_UNCHECKED_GROWTH = 64 << 20
};

enum limit {
    NO_LIMIT_REACHED,
    LIMIT_OF_SETTING,
    LIMIT_OF_FILE_SIZE,
    LIMIT_OF_DISK
};

static struct room {
    const char *journal;
    struct budget budget;
    uint64_t used;
    uint64_t in_streams, in_windows, windows;
    uint64_t archive_estimate;
    uint64_t left_to_program;
    uint64_t free_bytes; /* at the last look */
    uint64_t used_at_last_look;
    uint32_t processes;
    enum limit reached;
    bool has_failed;
} room;

static uint64_t file_size_limit(void)
{
    struct rlimit limit;
    bool limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
    return limited ? limit.rlim_cur : UINT64_MAX;
}

void room_start(const char *journal, struct budget budget, uint64_t free_bytes)
{
    room = (struct room){.journal = journal,
                         .budget = budget,
                         .free_bytes = free_bytes,
                         .left_to_program = free_bytes == UNKNOWN_SPACE ? 0 : free_bytes / 4,
                         .processes = 1};
}

void room_share_among(uint32_t processes)
{
    room.processes = processes;
}

/* A stream needs several windows' worth before it can recycle. Making a window also costs by its
 * size, and among very many threads few are busy ones. */
size_t room_take_window(void)
{
    uint64_t tightest = MIN_OF(room.budget.bytes / 16, file_size_limit() / 64);
    if (room.left_to_program > 0)
        tightest = MIN_OF(tightest, room.left_to_program / 16);
    if (room.windows++ >= FULL_WINDOWS_MAX)
        tightest = MIN_OF(tightest, (uint64_t)LATER_WINDOW_SIZE);
    if (room.reached || room.in_windows >= room.budget.bytes / 8)
        tightest = 0;
    size_t size = USUAL_WINDOW_SIZE;
    while (size > tightest && size > SMALLEST_WINDOW_SIZE)
        size /= 2;
    room.in_windows += size;
    room.used += size;
    return size;
}

void room_charge(uint64_t bytes)
{
    room.used += bytes;
}

/* Asking the file system is slow on a cluster, so the next look waits until it could matter. */
static bool disk_has_room(uint64_t bytes, unsigned expansion)
{
    uint64_t needed =
        (room.archive_estimate + bytes + room.in_windows * expansion) * room.processes +
        room.left_to_program;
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
    if (room.reached)
        return false;
    room.archive_estimate += bytes * expansion;
    uint64_t weight =
        room.budget.is_for_profile ? MAX_OF(expansion, USUAL_EXPANSION) : USUAL_EXPANSION;
    uint64_t cost = bytes * weight / USUAL_EXPANSION;
    if (room.used + cost > room.budget.bytes)
        room.reached = LIMIT_OF_SETTING;
    else if (stream_size * expansion > file_size_limit())
        room.reached = LIMIT_OF_FILE_SIZE;
    else if (!disk_has_room(bytes, expansion))
        room.reached = LIMIT_OF_DISK;
    room.used += room.reached ? 0 : cost;
    room.in_streams += room.reached ? 0 : bytes;
    return !room.reached;
}

bool room_is_half_spent(void)
{
    return room.used > room.budget.bytes / 2;
}

bool room_is_spent(void)
{
    return room.reached;
}

void room_explain_gap(void)
{
    char size[SIZE_TEXT_MAX];
    if (room.reached == LIMIT_OF_DISK)
        remark(GAP "the disk is nearly full" STILL_WHOLE
                   "For more of it, free some space, or set PAPITRACE_OUTPUT to a larger disk");
    else if (room.reached == LIMIT_OF_FILE_SIZE)
        remark(GAP "it would pass the file size limit (%s)" STILL_WHOLE
                   "For more of it, raise that with ulimit -f",
               text_of_size(size, file_size_limit()));
    else if (!room.budget.is_for_profile)
        remark(GAP "a journal reached PAPITRACE_MAX_SIZE (%s)" STILL_WHOLE
                   "For more of it, raise that, or record fewer regions",
               text_of_size(size, room.budget.bytes));
}

void room_fail(const char *action, int error)
{
    if (room.has_failed)
        return;
    room.has_failed = true;
    if (error == ENOENT)
        notice(STOPPED "the journal was deleted or moved. Keep PAPITRACE_OUTPUT and "
                       "PAPITRACE_JOURNAL_DIR out of folders that the job clears");
    else
        notice(STOPPED "could not %s the journal (%s). The trace is valid up to that point. Check "
                       "the disk's space and quota, and the limits that ulimit -a shows",
               action, text_of_error(error));
}

bool room_has_failed(void)
{
    return room.has_failed;
}

uint64_t room_in_streams(void)
{
    return room.in_streams;
}
