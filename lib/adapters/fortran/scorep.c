/* What the macros of scorep/SCOREP_User.inc call. Each macro must be a single statement, so the
 * work of a handle's first use is done here.
 *
 * A handle is an 8-byte integer that starts out as -1. That of a region then holds the region, and
 * that of a metric or a rewind point the address of its label. */
#include "base/compiler.h"
#include "base/fortran_string.h"
#include "base/pages.h"
#include "papitrace.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    TYPE_LOOP = 2,
    TYPE_PHASE = 8
};

struct label {
    const char *name, *unit;
};

/* 0 before its first use. */
static uint64_t value_of(const _Atomic int64_t *handle)
{
    int64_t value = atomic_load_explicit(handle, memory_order_acquire);
    return value == -1 ? 0 : (uint64_t)value;
}

EXPORTED void papitrace_s_init_(_Atomic int64_t *handle, const char *name, const int *type,
                                size_t name_length)
{
    if (value_of(handle))
        return;
    C_STRING(copy, name);
    papitrace_region region = papitrace_region_define(copy.text, NULL, 0);
    if (region && (*type & (TYPE_LOOP | TYPE_PHASE)))
        papitrace_region_set_role(region,
                                  *type & TYPE_PHASE ? PAPITRACE_ROLE_PHASE : PAPITRACE_ROLE_LOOP);
    *handle = region;
}

EXPORTED void papitrace_s_enter_(const _Atomic int64_t *handle)
{
    papitrace_region_enter((papitrace_region)value_of(handle));
}

EXPORTED void papitrace_s_begin_(_Atomic int64_t *handle, const char *name, const int *type,
                                 size_t name_length)
{
    if (unlikely(!value_of(handle)))
        papitrace_s_init_(handle, name, type, name_length);
    papitrace_region_enter((papitrace_region)value_of(handle));
}

EXPORTED void papitrace_s_end_(const _Atomic int64_t *handle)
{
    papitrace_region_leave((papitrace_region)value_of(handle));
}

/* The name is NULL before the first use, and when memory has run out. The API reports that. */
static struct label label_of(const _Atomic int64_t *handle)
{
    const struct label *label = (const struct label *)(uintptr_t)value_of(handle);
    return label ? *label : (struct label){0};
}

static void set_label(_Atomic int64_t *handle, const char *name, const char *unit)
{
    int saved_errno = errno;
    struct label *label = name && unit ? permanent_allocate(sizeof *label) : NULL;
    if (label)
        *label = (struct label){permanent_copy(name), permanent_copy(unit)};
    *handle = (int64_t)(uintptr_t)label;
    errno = saved_errno;
}

EXPORTED void papitrace_s_point_(_Atomic int64_t *handle, const char *name, size_t name_length)
{
    if (!value_of(handle)) {
        C_STRING(copy, name);
        set_label(handle, copy.text, "");
    }
    papitrace_rewind_begin(label_of(handle).name);
}

EXPORTED void papitrace_s_check_(const _Atomic int64_t *handle, const int *discards)
{
    papitrace_rewind_end(label_of(handle).name, !*discards);
}

EXPORTED void papitrace_s_metric_(_Atomic int64_t *handle, const char *name, const char *unit,
                                  size_t name_length, size_t unit_length)
{
    if (value_of(handle))
        return;
    C_STRING(name_copy, name);
    C_STRING(unit_copy, unit);
    set_label(handle, name_copy.text, unit_copy.text);
}

EXPORTED void papitrace_s_int64_(const _Atomic int64_t *handle, const int64_t *value)
{
    papitrace_metric_int(label_of(handle).name, label_of(handle).unit, *value);
}

EXPORTED void papitrace_s_double_(const _Atomic int64_t *handle, const double *value)
{
    papitrace_metric_double(label_of(handle).name, label_of(handle).unit, *value);
}
