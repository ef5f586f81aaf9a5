/* The Fortran entry points, written in C so that the library needs no Fortran runtime.
 *
 * Each call has two. The module's generic name leads to papitrace_f_NAME_, whose optional status is
 * NULL when absent. Code without the module calls papitrace_NAME_, which takes no status: such a
 * caller could not say that it left one out. */
#include "api/regions.h"
#include "base/compiler.h"
#include "base/fortran_string.h"
#include "papitrace.h"

#include <string.h>

#define UNWRAP(...) __VA_ARGS__

/* The status goes between the parameters and their hidden lengths; the last arguments name both.
 * The body follows the macro, and returns the status. */
#define SUBROUTINE(name, parameters, lengths, ...)                                                 \
    static int call_##name(UNWRAP parameters UNWRAP lengths);                                      \
    EXPORTED void papitrace_f_##name##_(UNWRAP parameters, int *status UNWRAP lengths)             \
    {                                                                                              \
        int result = call_##name(__VA_ARGS__);                                                     \
        if (status)                                                                                \
            *status = result;                                                                      \
    }                                                                                              \
    EXPORTED void papitrace_##name##_(UNWRAP parameters UNWRAP lengths)                            \
    {                                                                                              \
        call_##name(__VA_ARGS__);                                                                  \
    }                                                                                              \
    static int call_##name(UNWRAP parameters UNWRAP lengths)

#define PLAIN_SUBROUTINE(name)                                                                     \
    EXPORTED void papitrace_f_##name##_(int *status)                                               \
    {                                                                                              \
        int result = papitrace_##name();                                                           \
        if (status)                                                                                \
            *status = result;                                                                      \
    }                                                                                              \
    EXPORTED void papitrace_##name##_(void)                                                        \
    {                                                                                              \
        papitrace_##name();                                                                        \
    }

#define NAMED_SUBROUTINE(entry)                                                                    \
    SUBROUTINE(entry, (const char *name), (, size_t name_length), name, name_length)               \
    {                                                                                              \
        C_STRING(copy, name);                                                                      \
        return papitrace_##entry(copy.text);                                                       \
    }

#define QUERY_SUBROUTINE(name)                                                                     \
    SUBROUTINE(name, (int *answer), (), answer)                                                    \
    {                                                                                              \
        *answer = papitrace_##name();                                                              \
        return PAPITRACE_OK;                                                                       \
    }

SUBROUTINE(region_begin, (const char *name), (, size_t name_length), name, name_length)
{
    C_STRING(copy, name);
    return api_region_begin_copied(copy.text, name);
}

SUBROUTINE(region_define,
           (const char *name, const char *file, const int *line, papitrace_region *region),
           (, size_t name_length, size_t file_length), name, file, line, region, name_length,
           file_length)
{
    C_STRING(name_copy, name);
    C_STRING(file_copy, file);
    *region = papitrace_region_define(name_copy.text, file_copy.text, *line);
    return *region ? PAPITRACE_OK : PAPITRACE_ERROR_LIMIT;
}

SUBROUTINE(region_enter, (const papitrace_region *region), (), region)
{
    return papitrace_region_enter(*region);
}

SUBROUTINE(region_leave, (const papitrace_region *region), (), region)
{
    return papitrace_region_leave(*region);
}

SUBROUTINE(strerror, (const int *code, char *message), (, size_t message_length), code, message,
           message_length)
{
    const char *text = papitrace_strerror(*code);
    memset(message, ' ', (unsigned)message_length);
    memcpy(message, text, strnlen(text, (unsigned)message_length));
    return PAPITRACE_OK;
}

SUBROUTINE(region_set_role, (const papitrace_region *region, const int *role), (), region, role)
{
    return papitrace_region_set_role(*region, *role);
}

SUBROUTINE(rewind_end, (const char *name, const int *keep), (, size_t name_length), name, keep,
           name_length)
{
    C_STRING(copy, name);
    return papitrace_rewind_end(copy.text, *keep != 0);
}

#define METRIC_SUBROUTINE(entry, function, type)                                                   \
    SUBROUTINE(entry, (const char *name, const char *unit, const type *value),                     \
               (, size_t name_length, size_t unit_length), name, unit, value, name_length,         \
               unit_length)                                                                        \
    {                                                                                              \
        C_STRING(name_copy, name);                                                                 \
        C_STRING(unit_copy, unit);                                                                 \
        return function(name_copy.text, unit_copy.text, *value);                                   \
    }

#define PARAMETER_SUBROUTINE(entry, type)                                                          \
    SUBROUTINE(entry, (const char *name, const type *value), (, size_t name_length), name, value,  \
               name_length)                                                                        \
    {                                                                                              \
        C_STRING(copy, name);                                                                      \
        return papitrace_parameter_int(copy.text, *value);                                         \
    }

#define TWO_STRING_SUBROUTINE(entry)                                                               \
    SUBROUTINE(entry, (const char *name, const char *value),                                       \
               (, size_t name_length, size_t value_length), name, value, name_length,              \
               value_length)                                                                       \
    {                                                                                              \
        C_STRING(name_copy, name);                                                                 \
        C_STRING(value_copy, value);                                                               \
        return papitrace_##entry(name_copy.text, value_copy.text);                                 \
    }

METRIC_SUBROUTINE(metric_int64, papitrace_metric_int, int64_t)
METRIC_SUBROUTINE(metric_int, papitrace_metric_int, int32_t)
METRIC_SUBROUTINE(metric_double, papitrace_metric_double, double)
PARAMETER_SUBROUTINE(parameter_int64, int64_t)
PARAMETER_SUBROUTINE(parameter_int, int32_t)
TWO_STRING_SUBROUTINE(parameter_string)
TWO_STRING_SUBROUTINE(set)
NAMED_SUBROUTINE(region_end)
NAMED_SUBROUTINE(region_sample)
NAMED_SUBROUTINE(rewind_begin)
PLAIN_SUBROUTINE(recording_enable)
PLAIN_SUBROUTINE(recording_disable)
QUERY_SUBROUTINE(recording_enabled)
PLAIN_SUBROUTINE(init)
PLAIN_SUBROUTINE(finalize)
QUERY_SUBROUTINE(is_initialized)
QUERY_SUBROUTINE(is_finalized)
