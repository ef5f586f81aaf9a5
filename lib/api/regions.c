/* The public functions that define, begin and end regions. */
#include "papitrace.h"

#include "api/regions.h"
#include "base/process.h"
#include "host/guard.h"
#include "job/notice.h"
#include "record/record.h"
#include "record/session.h"

NOINLINE int api_reject_null_name(void)
{
    recorder_ready();
    notice_once("a call with a NULL name is ignored. Pass a string");
    return PAPITRACE_ERROR_ARGUMENT;
}

int api_define_region(const struct region_description *description, const struct region **region)
{
    *region = region_find(description);
    if (region_is_complete(*region, description))
        return PAPITRACE_OK;
    return guard_active() ? session_note_interruption()
                          : session_define_region(description, region);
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
    int status = api_define_region(&description, &region);
    if (status != PAPITRACE_OK)
        return status;
    status = recorder_ready();
    if (status == PAPITRACE_ERROR_BUSY)
        return status;
    if (status == PAPITRACE_OK)
        *cache_slot(address) = region;
    if (name == address && !region->literal && process_is_constant(name))
        regions_by_id[region->id]->literal = name;
    return record_enter_slow(region->id);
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

int api_region_end_overlapping(const char *name)
{
    return api_with_open_region(name, record_leave_overlapping);
}

static NOINLINE int end_comparing(const char *name, const struct region *innermost)
{
    if (unlikely(!name))
        return api_reject_null_name();
    if (unlikely(!innermost || innermost->paradigm != PARADIGM_USER ||
                 strcmp(name, innermost->name) != 0))
        return api_with_open_region(name, record_leave_slow);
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
    return api_define_region(&description, &region) == PAPITRACE_OK ? region->id : 0;
}

int papitrace_region_enter(papitrace_region region)
{
    return record_enter(region);
}

int papitrace_region_leave(papitrace_region region)
{
    return record_leave(region);
}
