#include "record/control.h"

#include "base/guard.h"
#include "base/hash.h"
#include "base/notice.h"
#include "base/settings.h"
#include "papitrace.h"
#include "record/api.h"
#include "record/finish.h"
#include "record/record.h"

#include <errno.h>

static int switch_recording(bool off)
{
    int status = recorder_ready();
    if (status != PAPITRACE_OK)
        return status == RECORDER_IGNORES ? PAPITRACE_OK : status;
    if (session.switched_off == off)
        return PAPITRACE_OK;
    struct guard guard;
    guard_enter_locked(&guard);
    session.switched_off = off;
    session.switch_tick = clock_tick();
    session_advance_epoch();
    guard_leave(&guard);
    recorder_ready();
    return PAPITRACE_OK;
}

int papitrace_recording_enable(void)
{
    return switch_recording(false);
}

int papitrace_recording_disable(void)
{
    return switch_recording(true);
}

int papitrace_recording_enabled(void)
{
    if (session.state == SESSION_UNSTARTED)
        papitrace_init();
    return session.state == SESSION_RUNNING && !session.switched_off;
}

struct rewind_point {
    uint64_t name_hash;
    uint64_t offset;
};

void rewind_points_forget(struct recorder *recorder)
{
    for (size_t i = 0; i < BUFFER_COUNT(&recorder->rewind_points, struct rewind_point); i++)
        BUFFER_ITEMS(&recorder->rewind_points, struct rewind_point)[i].offset = 0;
}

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
    if (point)
        *point = (struct rewind_point){hash_text(name), present_offset(recorder)};
    points->failed = false;
    recorder->tally_count = 0; /* a later poll must not add to a count that stays */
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
        if (!keep && points[count - 1].offset < present_offset(recorder)) {
            recorder_set_flag(recorder, THREAD_DISCARDS);
            RECORD_EVENT(recorder, RECORD_DISCARD, 0, points[count - 1].offset);
        }
    }
    recorder_release(recorder);
    return count > 0 ? PAPITRACE_OK : record_report_not_open(name);
}

static int set_locked(const char *name, const char *value)
{
    const char *nearest = "";
    enum setting setting = setting_named(name, &nearest);
    if (setting == SETTING_COUNT) {
        say("%.100s is not a setting. The nearest is %s", name, nearest);
        return PAPITRACE_ERROR_ARGUMENT;
    }
    if (session.state == SESSION_UNSTARTED ||
        (session.state == SESSION_FINALIZED && !finish_is_pending()))
        return setting_override(setting, value) ? PAPITRACE_OK : PAPITRACE_ERROR_ARGUMENT;
    notice("%s is not changed: papitrace_set must come before the first region and MPI_Init",
           nearest);
    return PAPITRACE_ERROR_TOO_LATE;
}

int papitrace_set(const char *name, const char *value)
{
    if (!name)
        return PAPITRACE_ERROR_ARGUMENT;
    if (guard_active())
        return session_note_interruption();
    struct guard guard;
    guard_enter_locked(&guard);
    int status = set_locked(name, value);
    guard_leave(&guard);
    return status;
}
