/* Stands in for PAPI's high-level API, so that programs written for it give a trace unedited. */
#include "api/regions.h"
#include "base/compiler.h"
#include "base/fortran_string.h"
#include "host/imports.h"
#include "host/stacks.h"
#include "papitrace.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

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

/* These are the program's own PAPI's, if it has one. */
// NOLINTBEGIN(readability-identifier-naming)
__attribute__((weak, visibility("default"))) int PAPI_library_init(int version);
__attribute__((weak, visibility("default"))) int PAPI_thread_init(unsigned long (*id)(void));
__attribute__((weak, visibility("default"))) int PAPI_is_initialized(void);
__attribute__((weak, visibility("default"))) int PAPI_get_opt(int option, void *result);
// NOLINTEND(readability-identifier-naming)

enum {
    OPTION_LIB_VERSION = 21, /* PAPI_LIB_VERSION */
    THREADS_INITIALISED = 4, /* PAPI_THREAD_LEVEL_INITED */
    MINOR_VERSION_SHIFT = 16
};

static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static void start_programs_papi(void *unused)
{
    (void)unused;
    int version = PAPI_get_opt(OPTION_LIB_VERSION, NULL) >> MINOR_VERSION_SHIFT
                                                                << MINOR_VERSION_SHIFT;
    if (PAPI_library_init(version) == version && !(PAPI_is_initialized() & THREADS_INITIALISED))
        PAPI_thread_init(thread_id);
}

/* PAPI's own first region initialises the library, so programs go on to use its low-level API. */
static void initialise_as_papi_would(void)
{
    int saved_errno = errno;
    if (PAPI_library_init && PAPI_thread_init && PAPI_is_initialized && PAPI_get_opt)
        stack_call_on_own(start_programs_papi, NULL);
    errno = saved_errno;
}

static int region_begin(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise_as_papi_would);
    return papi_code(papitrace_region_begin(name));
}

static int region_end(const char *name)
{
    return papi_code(api_region_end_overlapping(name));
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
