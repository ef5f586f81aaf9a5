/* The Fortran entry points, written in C so that the library needs no Fortran runtime.
 *
 * Each call has two. The module's generic name leads to papitrace_f_NAME_, whose optional status is
 * NULL when absent. Code without the module calls papitrace_NAME_, which takes no status: such a
 * caller could not say that it left one out. */
#include "base/compiler.h"
#include "fortran/strings.h"
#include "papitrace.h"
#include "record/api.h"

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

SUBROUTINE(region_end, (const char *name), (, size_t name_length), name, name_length)
{
    C_STRING(copy, name);
    return papitrace_region_end(copy.text);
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

PLAIN_SUBROUTINE(init)
PLAIN_SUBROUTINE(finalize)
QUERY_SUBROUTINE(is_initialized)
QUERY_SUBROUTINE(is_finalized)
