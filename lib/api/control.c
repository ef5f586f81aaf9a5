/* The public functions for the life of a trace: starting, ending, settings, and switching off. */
#include "host/guard.h"
#include "papitrace.h"
#include "record/finish.h"
#include "record/recorder.h"
#include "record/session.h"

int papitrace_init(void)
{
    return guard_active() ? session_note_interruption() : session_init();
}

int papitrace_finalize(void)
{
    return finish_alone();
}

int papitrace_is_initialized(void)
{
    enum session_phase phase = session_phase();
    return phase == SESSION_RUNNING || phase == SESSION_DISABLED;
}

int papitrace_is_finalized(void)
{
    return session_phase() == SESSION_FINALIZED;
}

int papitrace_set(const char *name, const char *value)
{
    if (!name)
        return PAPITRACE_ERROR_ARGUMENT;
    return guard_active() ? session_note_interruption() : session_set(name, value);
}

static int switch_recording(bool off)
{
    int status = recorder_ready();
    if (status != PAPITRACE_OK)
        return status == RECORDER_IGNORES ? PAPITRACE_OK : status;
    session_switch(off);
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
    if (session_phase() == SESSION_UNSTARTED)
        papitrace_init();
    return session_is_recording();
}

const char *papitrace_strerror(int code)
{
    static const char *const descriptions[] = {
        [-PAPITRACE_OK] = "success",
        [-PAPITRACE_ERROR_ARGUMENT] = "invalid argument, such as a NULL name or an unknown handle",
        [-PAPITRACE_ERROR_NOT_OPEN] = "no region of that name is open on this thread",
        [-PAPITRACE_ERROR_FINALIZED] = "the trace has ended; papitrace_init starts a new one",
        [-PAPITRACE_ERROR_BUSY] = "the call interrupted another papitrace call, and was dropped",
        [-PAPITRACE_ERROR_LIMIT] = "too many regions, too deep a nesting, or too long a name",
        [-PAPITRACE_ERROR_MEMORY] = "out of memory",
        [-PAPITRACE_ERROR_OUTPUT] = "the trace could not be written; standard error says why",
        [-PAPITRACE_ERROR_TOO_LATE] = "settings cannot change once the trace has started",
    };
    bool known = code <= 0 && code > -(int)COUNT_OF(descriptions);
    return known ? descriptions[-code] : "unknown papitrace code";
}
