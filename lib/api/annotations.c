/* The public functions that say more about a region: roles, readings, metrics and parameters.
 * Metrics and parameters carry their names in each record, so they need no table and no lock. */
#include "api/regions.h"
#include "host/guard.h"
#include "job/notice.h"
#include "papitrace.h"
#include "record/record.h"
#include "record/session.h"

enum {
    LABEL_MAX = 127,
    UNIT_MAX = 31,
    TEXT_MAX = 511
};
_Static_assert(LABEL_MAX + TEXT_MAX + 64 <= RECORD_SIZE_MAX, "every annotation fits a record");

int papitrace_region_set_role(papitrace_region region, int role)
{
    static const enum role roles[] = {[PAPITRACE_ROLE_FUNCTION] = ROLE_FUNCTION,
                                      [PAPITRACE_ROLE_LOOP] = ROLE_LOOP,
                                      [PAPITRACE_ROLE_PHASE] = ROLE_PHASE};
    if (region_state(region) == REGION_UNDEFINED)
        return record_reject_handle();
    if (role < 0 || role >= (int)COUNT_OF(roles)) {
        notice_once("role %d is ignored. Give one of the PAPITRACE_ROLE_ constants", role);
        return PAPITRACE_ERROR_ARGUMENT;
    }
    if (guard_active())
        return session_note_interruption();
    session_set_role(region, roles[role]);
    return PAPITRACE_OK;
}

static int write_reading(uint32_t region)
{
    int status;
    struct recorder *recorder = recorder_acquire(&status);
    if (!recorder)
        return status;
    const uint64_t *frame = record_find_frame(recorder, region);
    if (frame && *frame == region && recorder->counters && recorder_can_write(recorder)) {
        readings_stamp(recorder);
        readings_write(recorder, RECORD_READING, region, recorder->stamp);
    }
    recorder_release(recorder);
    return frame ? PAPITRACE_OK : record_report_not_open(regions_by_id[region]->name);
}

int papitrace_region_sample(const char *name)
{
    return api_with_open_region(name, write_reading);
}

static int annotate(enum record_kind kind, const char *name, const char *text, size_t text_max,
                    uint64_t value, unsigned flags)
{
    if (!name || !text)
        return api_reject_null_name();
    int status;
    struct recorder *recorder = recorder_acquire(&status);
    if (!recorder)
        return status;
    bool fits =
        strnlen(name, LABEL_MAX + 1) <= LABEL_MAX && strnlen(text, text_max + 1) <= text_max;

    /* A parameter belongs to the innermost region, and must not end up on the one around it. */
    bool orphaned = kind != RECORD_METRIC && (*recorder->top & (FRAME_UNWRITTEN | FRAME_OVERFLOW));
    if (fits && !orphaned && recorder_can_write(recorder))
        STREAM_WRITE(&recorder->stream, kind, clock_tick(), annotation, .name = name, .text = text,
                     .value = (int64_t)value, .flags = flags);
    recorder_release(recorder);
    if (fits)
        return PAPITRACE_OK;
    notice_once(
        "\"%.60s\" is not recorded: a metric's or parameter's name may have %d bytes, a unit "
        "%d, and a string %d",
        name, LABEL_MAX, UNIT_MAX, TEXT_MAX);
    return PAPITRACE_ERROR_LIMIT;
}

int papitrace_metric_int(const char *name, const char *unit, int64_t value)
{
    return annotate(RECORD_METRIC, name, unit ? unit : "", UNIT_MAX, (uint64_t)value, 0);
}

int papitrace_metric_double(const char *name, const char *unit, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return annotate(RECORD_METRIC, name, unit ? unit : "", UNIT_MAX, bits, COUNTER_DOUBLE);
}

int papitrace_parameter_int(const char *name, int64_t value)
{
    return annotate(RECORD_INTEGER_PARAMETER, name, "", 0, (uint64_t)value, 0);
}

int papitrace_parameter_string(const char *name, const char *value)
{
    return annotate(RECORD_TEXT_PARAMETER, name, value, TEXT_MAX, 0, 0);
}
