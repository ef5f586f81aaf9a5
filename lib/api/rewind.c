/* The public functions that discard what a thread has recorded since an earlier point. */
#include "api/regions.h"
#include "base/hash.h"
#include "job/notice.h"
#include "papitrace.h"
#include "record/record.h"

#include <errno.h>

static uint64_t present_offset(const struct recorder *recorder)
{
    return stream_is_open(&recorder->stream) ? stream_offset(&recorder->stream) : 0;
}

int papitrace_rewind_begin(const char *name)
{
    int status;
    struct recorder *recorder = name ? recorder_acquire(&status) : NULL;
    if (!recorder)
        return name ? status : api_reject_null_name();

    int saved_errno = errno;
    struct buffer *points = &recorder->rewind_points;
    bool too_deep = BUFFER_COUNT(points, struct rewind_point) == DEPTH_MAX;
    struct rewind_point *point = too_deep ? NULL : BUFFER_PUSH(points, struct rewind_point);
    if (point) {
        *point = (struct rewind_point){hash_text(name), present_offset(recorder), 0};
        recorder_write_rewind_points(recorder);
        point->content = present_offset(recorder);
    }
    points->failed = false;
    errno = saved_errno;
    recorder_release(recorder);
    if (point)
        return PAPITRACE_OK;
    notice_once("rewind point \"%.200s\" is ignored, as too many are open. Is an end missing?",
                name);
    return too_deep ? PAPITRACE_ERROR_LIMIT : PAPITRACE_ERROR_MEMORY;
}

int papitrace_rewind_end(const char *name, int keep)
{
    int status;
    struct recorder *recorder = name ? recorder_acquire(&status) : NULL;
    if (!recorder && !name)
        return api_reject_null_name();
    if (!recorder)
        return status == PAPITRACE_ERROR_FINALIZED ? PAPITRACE_OK : status;

    const struct rewind_point *points = BUFFER_ITEMS(&recorder->rewind_points, struct rewind_point);
    size_t count = BUFFER_COUNT(&recorder->rewind_points, struct rewind_point);
    uint64_t name_hash = hash_text(name);
    while (count > 0 && points[count - 1].name_hash != name_hash)
        count--;
    if (count > 0) {
        recorder->rewind_points.size = (count - 1) * sizeof *points;
        if (!keep && points[count - 1].content < present_offset(recorder)) {
            stream_set_flag(&recorder->stream, THREAD_DISCARDS);
            RECORDER_WRITE(recorder, RECORD_DISCARD, 0, discard, .from = points[count - 1].offset,
                           .open = count);
        } else {
            recorder_write_rewind_points(recorder);
        }
    }
    recorder_release(recorder);
    return count > 0 ? PAPITRACE_OK : record_report_not_open(name);
}
