#define IMPLEMENTS_ADAPTER_INTERFACE
#include "record/adapter.h"

#include "host/handlers.h"
#include "host/stacks.h"
#include "job/launch.h"
#include "record/finish.h"
#include "record/session.h"

uint32_t adapter_define_region(const struct region_description *description)
{
    const struct region *region = region_find(description);
    return region || session_define_region(description, &region) == 0 ? region->id : 0;
}

uint32_t adapter_define_site(uint32_t region, struct code_address site)
{
    return session_define_site(region, site);
}

const char *adapter_region_name(uint32_t region)
{
    return regions_by_id[region]->name;
}

bool adapter_is_inside(enum paradigm paradigm)
{
    uint32_t region = (uint32_t)*this_recorder->top;
    return region && regions_by_id[region]->paradigm == paradigm;
}

uint32_t adapter_new_file_handle(void)
{
    static _Atomic uint32_t count;
    return count++;
}

bool track_prepare_for_hook(uintptr_t stack)
{
    return session_phase() <= SESSION_RUNNING && !guard_active() && recorder_refresh(stack) == 0;
}

void track_name_thread(struct track *track, const char *name)
{
    session_name_thread(recorder_of(track), NAME_FROM_ADAPTER, name);
}

static NOINLINE struct track *stamp_with_counters(struct recorder *recorder)
{
    readings_stamp(recorder);
    return (struct track *)recorder;
}

static NOINLINE struct track *begin_leave_slow(uint32_t region)
{
    if (!region || recorder_ready() != 0 || *this_recorder->top != region)
        return NULL;
    recorder_hold_for_caller(this_recorder);
    return stamp_with_counters(this_recorder);
}

/* All that runs between a receive and the next send delays the answer, so the usual case calls no
 * function and saves no registers. */
struct track *track_begin_leave(uint32_t region)
{
    struct recorder *recorder = this_recorder;
    if (unlikely(!recorder_is_current() || *recorder->top != region || !clock_uses_cpu_counter))
        return begin_leave_slow(region);
    recorder_hold_for_caller(recorder);
    if (recorder->counters && !recorder->counters->software.steady_until)
        return stamp_with_counters(recorder);
    recorder->stamp = clock_cpu_counter();
    return readings_are_implied(recorder, recorder->stamp) ? (struct track *)recorder
                                                           : stamp_with_counters(recorder);
}

bool adapter_note_incomplete(enum incomplete_flag flag)
{
    return session_note_incomplete(flag);
}

uint64_t adapter_ticks_per_microsecond(void)
{
    return session_ticks_per_microsecond();
}

bool adapter_trace_has_started(void)
{
    return session_phase() != SESSION_UNSTARTED;
}

bool adapter_is_in_forked_child(void)
{
    return !session_is_first_process();
}

bool adapter_may_record_unasked(void)
{
    return session_may_record_unasked();
}

bool adapter_awaits_first_event(void)
{
    return session_awaits_first_event();
}

static void look_for_handler(void *is_running)
{
    *(bool *)is_running = handler_may_be_running();
}

bool adapter_is_unsafe_to_start(void)
{
    bool is_in_handler = false;
    if (session_phase() == SESSION_UNSTARTED || session_needs_loader() ||
        (session_is_recording() && !this_recorder->stopped &&
         !stream_is_open(&this_recorder->stream)))
        stack_call_on_own(look_for_handler, &is_in_handler);
    return is_in_handler;
}

bool adapter_speaks_for_job(void)
{
    session_view();
    return launch_of_process().rank == 0;
}

static void release_notices(void *unused)
{
    (void)unused;
    struct session_summary session;
    session_summarize(&session);
    destination_release_notices(&session.destination);
}

void adapter_release_notices(void)
{
    stack_call_guarded(NO_LOCK, release_notices, NULL);
}

void adapter_enforce_strict(void)
{
    session_enforce_strict();
}

bool adapter_join_crew(const struct crew *crew)
{
    return finish_join_crew(crew);
}

void adapter_finish_with_crew(const struct crew *crew)
{
    finish_with_crew(crew);
}

void adapter_abandon_crew(const char *cause)
{
    finish_point_to_recovery(cause);
}
