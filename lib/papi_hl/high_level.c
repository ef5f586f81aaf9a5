/* Stands in for PAPI's high-level API, so that programs written for it give a trace unedited. */
#include "base/imports.h"
#include "fortran/strings.h"
#include "papitrace.h"
#include "record/api.h"
#include "record/record.h"

#include <dlfcn.h>

/* The values of PAPI_OK, PAPI_EINVAL and PAPI_EMISC. */
enum {
    HL_OK = 0,
    HL_INVALID = -1,
    HL_FAILED = -14
};

/* Such programs often exit on any error, and PAPI knows no end of the trace. */
static int papi_code(int status)
{
    if (status == PAPITRACE_OK || status == PAPITRACE_ERROR_FINALIZED)
        return HL_OK;
    return status == PAPITRACE_ERROR_ARGUMENT || status == PAPITRACE_ERROR_NOT_OPEN ? HL_INVALID
                                                                                    : HL_FAILED;
}

static int region_begin(const char *name)
{
    return papi_code(papitrace_region_begin(name));
}

static int region_end(const char *name)
{
    return papi_code(api_with_open_region(name, record_leave_overlapping));
}

static int region_read(const char *name)
{
    return papi_code(papitrace_region_sample(name));
}

/* Programs call this to free PAPI for their own event sets. Ours never stand in their way. */
static int stop(void)
{
    return HL_OK;
}

#define FORTRAN_FORM(function)                                                                     \
    static void fortran_##function(const char *name, int *result, size_t name_length)              \
    {                                                                                              \
        C_STRING(copy, name);                                                                      \
        *result = function(copy.text);                                                             \
    }

FORTRAN_FORM(region_begin)
FORTRAN_FORM(region_end)
FORTRAN_FORM(region_read)

static void fortran_stop(int *result)
{
    *result = stop();
}

#define SYMBOLS_OF(X, name, upper_case, function)                                                  \
    X(PAPI_hl_##name, function)                                                                    \
    X(papif_hl_##name, fortran_##function)                                                         \
    X(papif_hl_##name##_, fortran_##function)                                                      \
    X(papif_hl_##name##__, fortran_##function)                                                     \
    X(PAPIF_HL_##upper_case, fortran_##function)

#define SYMBOLS(X)                                                                                 \
    SYMBOLS_OF(X, region_begin, REGION_BEGIN, region_begin)                                        \
    SYMBOLS_OF(X, region_end, REGION_END, region_end)                                              \
    SYMBOLS_OF(X, read, READ, region_read)                                                         \
    SYMBOLS_OF(X, stop, STOP, stop)

#define EXPORT(symbol, function)                                                                   \
    EXPORTED __typeof__(function)(symbol) __attribute__((alias(#function)));
SYMBOLS(EXPORT)

static void *choose_ours(struct import import)
{
#define ENTRY(symbol, function) {#symbol, (void *)(function)},
    static const struct {
        const char *name;
        void *function;
    } entries[] = {SYMBOLS(ENTRY)};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (strcmp(import.name, entries[i].name) == 0)
            return entries[i].function;
    return NULL;
}

/* With -lpapi ahead of -lpapitrace, the loader has bound the program to PAPI's own functions. */
__attribute__((constructor)) static void take_over_from_papi(void)
{
    if (dlsym(RTLD_DEFAULT, "PAPI_hl_stop") == (void *)stop)
        return;
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        imports_redirect(module, choose_ours);
}
