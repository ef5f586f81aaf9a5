#include "counters/papi_library.h"

#include "base/pages.h"
#include "base/text.h"
#include "counters/appio.h"
#include "counters/libraries.h"
#include "host/deadline.h"
#include "host/private_libraries.h"
#include "job/notice.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    COMPONENTS_MAX = 64
};

static bool bind_functions(struct papi_library *papi, void *library)
{
    bool complete = library != NULL;
#define RESOLVE(name)                                                                              \
    complete = complete && (papi->name = (__typeof__(papi->name))dlsym(library, "PAPI_" #name));
    PAPI_FUNCTIONS(RESOLVE)
    if (!complete)
        text_format(papi->problem, sizeof papi->problem, "PAPI could not be loaded (%s)",
                    library ? dlerror() : papi_loading_error());
    return complete;
}

/* PAPI describes its components before it is started. */
static const struct papi_library *unstarted(void)
{
    static struct papi_library papi;
    static bool tried;
    if (!tried && !bind_functions(&papi, private_papi()))
        text_append(papi.problem, sizeof papi.problem,
                    ". Put PAPI's lib folder in LD_LIBRARY_PATH");
    tried = true;
    private_libraries_prepare_thread();
    return &papi;
}

static const PAPI_component_info_t *about_component(int index)
{
    const struct papi_library *papi = unstarted();
    return papi->problem[0] || index >= MIN_OF(papi->num_components(), COMPONENTS_MAX)
               ? NULL
               : papi->get_component_info(index);
}

const char *papi_component_at(int index)
{
    return about_component(index) ? about_component(index)->name : NULL;
}

static int index_of(const char *name)
{
    const PAPI_component_info_t *about;
    for (int index = 0; (about = about_component(index)); index++)
        if (text_equal_nocase(name, about->name) || text_equal_nocase(name, about->short_name))
            return index;
    return -1;
}

const char *papi_component_named(const char *name)
{
    return index_of(name) < 0 ? NULL : papi_component_at(index_of(name));
}

/* The CPU's components need a libpfm4 that the program cannot shut down. All others belong beside
 * the program: they watch its calls or share its GPU runtime, and the loader crashes if they ask
 * for RTLD_GLOBAL in another namespace. */
static void *load_for(const char *component)
{
    if (strcmp(component, CPU_COMPONENT) == 0)
        return private_papi();
    return strcmp(component, UNCORE_COMPONENT) == 0 ? private_papi_copy()
                                                    : papi_copy_beside_program();
}

static unsigned long thread_id(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

/* From PAPI 7 on, a costly component says that it is disabled until its first use. */
static bool is_disabled(const PAPI_component_info_t *about)
{
#ifdef PAPI_EDELAY_INIT
    if (about->disabled == PAPI_EDELAY_INIT)
        return false;
#endif
    return about->disabled != 0;
}

static void start(void *instance)
{
    struct papi_library *papi = instance;
    int component = papi->component;
    void *library = load_for(papi_component_at(component));
    if (!bind_functions(papi, library))
        return;
    for (int other = 0; other < papi->num_components(); other++)
        if (other != component)
            papi->disable_component(other);
    int result = papi->library_init(PAPI_VER_CURRENT);
    if (result == PAPI_VER_CURRENT)
        result = papi->thread_init(thread_id);
    if (result != PAPI_OK) {
        text_format(papi->problem, sizeof papi->problem, "PAPI did not start (%s)",
                    result < 0 ? papi->strerror(result) : "it is not the version built against");
        return;
    }
    papi->is_started = true;
    papi->started_in = getpid();
    papi->about = papi->get_component_info(component);
    if (strcmp(papi->about->name, "appio") == 0 && !appio_connect(library))
        text_format(papi->problem, sizeof papi->problem,
                    "this PAPI's appio sees no calls from a shared library, and would count 0. Use "
                    "a newer PAPI");
}

static void announce_interruption(void *papi)
{
    say("PAPI's %.80s component has not answered for %d s, and is being interrupted",
        papi_component_at(((struct papi_library *)papi)->component), DEADLINE_SECONDS);
}

static void start_in_time(struct papi_library *papi, int component)
{
    papi->component = component;
    if (deadline_call(start, announce_interruption, papi))
        return;
    papi->is_started = false;
    text_format(
        papi->problem, sizeof papi->problem,
        "PAPI's %.80s component did not start within %d s. Try papi_component_avail on this "
        "node",
        papi_component_at(component), DEADLINE_SECONDS);
}

void papi_library_join(const struct papi_library *papi)
{
    private_libraries_prepare_thread();
    papi->register_thread();
}

const struct papi_library *papi_library_for(const char *component)
{
    static struct papi_library *instances[COMPONENTS_MAX];
    static struct papi_library missing;
    int index = index_of(component);
    if (index >= 0 && !instances[index] &&
        (instances[index] = permanent_allocate(sizeof *instances[index])))
        start_in_time(instances[index], index);
    struct papi_library *papi = index >= 0 ? instances[index] : NULL;
    if (!papi) {
        text_format(missing.problem, sizeof missing.problem, "%s %.100s",
                    index < 0 ? "this PAPI was built without a component called"
                              : "memory ran out for PAPI's component",
                    component);
        return unstarted()->problem[0] ? unstarted() : &missing;
    }
    if (papi->is_started)
        papi_library_join(papi);
    if (papi->is_started && is_disabled(papi->about))
        text_format(papi->problem, sizeof papi->problem, "PAPI's %s component is disabled (%.200s)",
                    papi->about->name, papi->about->disabled_reason);
    return papi;
}

const PAPI_event_info_t *papi_event_info(const struct papi_library *papi, int code)
{
    static PAPI_event_info_t *info; /* it takes up to megabytes, of which most stay untouched */
    info = info ? info : pages_allocate(sizeof *info);
    if (!info)
        return NULL;
    info->long_descr[0] = info->units[0] = '\0';
    info->data_type = 0;
    return papi->get_event_info(code, info) == PAPI_OK ? info : NULL;
}

static bool visit_code(const struct papi_library *papi, int code, papi_event_visitor *visit,
                       void *context)
{
    char name[PAPI_HUGE_STR_LEN];
    bool is_named = papi->event_code_to_name(code, name) == PAPI_OK;
    if (is_named)
        visit(name, code, context);
    return is_named;
}

void papi_visit_presets(const struct papi_library *papi, papi_event_visitor *visit, void *context)
{
    for (int preset = 0; papi->is_started && preset < PAPI_MAX_PRESET_EVENTS; preset++)
        visit_code(papi, (int)PAPI_PRESET_MASK | preset, visit, context);
    int code = (int)PAPI_UE_MASK;
    for (int step = PAPI_ENUM_FIRST; papi->is_started && papi->enum_event(&code, step) == PAPI_OK &&
                                     visit_code(papi, code, visit, context);)
        step = PAPI_ENUM_EVENTS;
}

void papi_visit_native_events(const struct papi_library *papi, papi_event_visitor *visit,
                              void *context)
{
    int code = PAPI_NATIVE_MASK;
    for (int step = PAPI_ENUM_FIRST;
         !papi->problem[0] && papi->enum_cmp_event(&code, step, papi->component) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        visit_code(papi, code, visit, context);
        for (int mask = code;
             papi->about->cntr_umasks &&
             papi->enum_cmp_event(&mask, PAPI_NTV_ENUM_UMASKS, papi->component) == PAPI_OK;)
            visit_code(papi, mask, visit, context);
    }
}
