#include "counters/papi_library.h"

#include "base/private_libraries.h"
#include "base/text.h"
#include "counters/libraries.h"

#include <sys/syscall.h>
#include <unistd.h>

static struct papi_library papi;
static char error[320];

static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static bool start(void)
{
    bool complete = true;
#define RESOLVE(name)                                                                              \
    papi.name = (__typeof__(papi.name))private_papi_symbol("PAPI_" #name);                         \
    complete &= papi.name != NULL;
    PAPI_FUNCTIONS(RESOLVE)
    if (!complete) {
        text_format(error, sizeof error, "PAPI could not be loaded (%s)", private_papi_error());
        return false;
    }

    int result = papi.library_init(PAPI_VER_CURRENT);
    if (result == PAPI_VER_CURRENT)
        result = papi.thread_init(thread_id);
    if (result != PAPI_OK)
        text_format(error, sizeof error, "PAPI did not start (%s)",
                    result < 0 ? papi.strerror(result) : "it is not the version built against");
    return result == PAPI_OK;
}

const struct papi_library *papi_library(void)
{
    static bool tried;
    static bool started;
    if (!tried)
        started = start();
    tried = true;
    private_libraries_prepare_thread();
    return started ? &papi : NULL;
}

const char *papi_library_error(void)
{
    return error;
}

const char *papi_library_cpu_problem(void)
{
    if (!papi_library())
        return error;
    int component = papi.get_component_index("perf_event");
    const PAPI_component_info_t *about = component < 0 ? NULL : papi.get_component_info(component);
    if (!about)
        return "it was built without its perf_event component";
    return about->disabled ? about->disabled_reason : NULL;
}
