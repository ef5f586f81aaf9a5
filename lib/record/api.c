/* The public functions for regions, and for the life of a trace. */
#include "papitrace.h"

#include "base/guard.h"
#include "base/notice.h"
#include "base/process.h"
#include "record/api.h"
#include "record/finish.h"
#include "record/record.h"

NOINLINE int api_reject_null_name(void)
{
    recorder_ready();
    notice_once("a call with a NULL name is ignored");
    return PAPITRACE_ERROR_ARGUMENT;
}

static struct region_description user_region(const char *name)
{
    return (struct region_description){PARADIGM_USER, ROLE_FUNCTION, name, NULL, 0, NULL};
}

static inline const struct region **cache_slot(const void *address)
{
    uint64_t mixed = (uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15);
    return &this_recorder->name_cache[(mixed >> 56) % NAME_CACHE_SIZE];
}

static NOINLINE int begin_uncached(const char *name, const void *address)
{
    struct region_description description = user_region(name);
    const struct region *region = NULL;
    int status = region_define(&description, &region);
    if (status != PAPITRACE_OK)
        return status;
    status = recorder_ready();
    if (status == PAPITRACE_ERROR_BUSY)
        return status;
    if (status == PAPITRACE_OK)
        *cache_slot(address) = region;
    if (name == address && !region->literal && process_is_constant(name))
        regions_by_id[region->id]->literal = name;
    return record_enter_rarely(region->id);
}

/* The address only picks the slot. The text is compared, as buffers get reused. */
static ALWAYS_INLINE int begin(const char *name, const void *address)
{
    const struct region *cached = *cache_slot(address);
    if (unlikely(!cached || strcmp(name, cached->name) != 0))
        return begin_uncached(name, address);
    return record_enter(cached->id);
}

static NOINLINE int begin_comparing(const char *name)
{
    return likely(name) ? begin(name, name) : api_reject_null_name();
}

static ALWAYS_INLINE bool is_literal_of(const struct region *region, const char *name)
{
    return region && name && name == atomic_load_explicit(&region->literal, memory_order_relaxed);
}

int papitrace_region_begin(const char *name)
{
    const struct region *cached = *cache_slot(name);
    return likely(is_literal_of(cached, name)) ? record_enter(cached->id) : begin_comparing(name);
}

int api_region_begin_copied(const char *copy, const void *original)
{
    return likely(copy) ? begin(copy, original) : api_reject_null_name();
}

NOINLINE int api_with_open_region(const char *name, int (*action)(uint32_t region))
{
    if (!name)
        return api_reject_null_name();
    struct region_description description = user_region(name);
    const struct region *region = region_find(&description);
    if (region)
        return action(region->id);
    int status = recorder_ready();
    if (status == RECORDER_IGNORES || status == PAPITRACE_ERROR_FINALIZED)
        return PAPITRACE_OK;
    if (status != PAPITRACE_OK)
        return status;
    return region_was_refused(name) ? PAPITRACE_ERROR_NOT_OPEN : record_report_not_open(name);
}

static NOINLINE int end_comparing(const char *name, const struct region *innermost)
{
    if (unlikely(!name))
        return api_reject_null_name();
    if (unlikely(!innermost || innermost->paradigm != PARADIGM_USER ||
                 strcmp(name, innermost->name) != 0))
        return api_with_open_region(name, record_leave_rarely);
    return record_leave(innermost->id);
}

int papitrace_region_end(const char *name)
{
    const struct region *innermost = regions_by_id[(uint32_t)*this_recorder->top];
    return likely(is_literal_of(innermost, name)) ? record_leave(innermost->id)
                                                  : end_comparing(name, innermost);
}

papitrace_region papitrace_region_define(const char *name, const char *file, int line)
{
    if (!name) {
        api_reject_null_name();
        return 0;
    }
    struct region_description description = user_region(name);
    description.file = file && *file ? file : NULL;
    description.line = line > 0 ? (uint32_t)line : 0;
    const struct region *region = NULL;
    return region_define(&description, &region) == PAPITRACE_OK ? region->id : 0;
}

int papitrace_region_enter(papitrace_region region)
{
    return record_enter(region);
}

int papitrace_region_leave(papitrace_region region)
{
    return record_leave(region);
}

int papitrace_init(void)
{
    if (guard_active())
        return session_note_interruption();
    struct guard guard;
    guard_enter_locked(&guard);
    session_start();
    bool finalized = session.state == SESSION_FINALIZED;
    bool must_wait = finalized && finish_is_pending();
    if (must_wait)
        notice("papitrace_init cannot start a new trace before the last one is written, which "
               "with MPI happens in MPI_Finalize");
    else if (finalized)
        session_restart();
    guard_leave(&guard);
    return must_wait ? PAPITRACE_ERROR_FINALIZED : PAPITRACE_OK;
}

int papitrace_finalize(void)
{
    return finish_alone();
}

int papitrace_is_initialized(void)
{
    return session.state == SESSION_RUNNING || session.state == SESSION_DISABLED;
}

int papitrace_is_finalized(void)
{
    return session.state == SESSION_FINALIZED;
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
