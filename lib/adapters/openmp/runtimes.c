/* papitrace run --openmp preloads LLVM's runtime, which then takes the calls meant for GCC's. Only
 * here, with every library loaded, can it be seen whether it has all that the program needs. */
#include "adapters/openmp/runtimes.h"

#include "base/text.h"
#include "host/copies.h"
#include "host/imports.h"
#include "job/launch.h"
#include "job/notice.h"
#include "job/settings.h"
#include "record/adapter.h"

#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *gnu;
static char lacking[128]; /* a function that only GCC's runtime has */
static bool program_uses_openmp;
static bool stays_on_gnu;
static bool schedules_at_run_time;

const char *runtimes_other_tool(void)
{
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    return libraries && libraries[0] && !strstr(libraries, "libpapitrace") ? libraries : NULL;
}

static void *look_up(void *library, struct import import)
{
    if (strncmp(import.name, "GOMP_", 5) != 0 && strncmp(import.name, "omp_", 4) != 0)
        return NULL;
    return import.version ? dlvsym(library, import.name, import.version)
                          : dlsym(library, import.name);
}

/* LLVM's runtime has these in name only. */
static bool is_unsound_in_llvm(const char *name)
{
    static const char *const unsound[] = {
        /* They abort on a scan or a conditional lastprivate. */
        "GOMP_loop_start", "GOMP_loop_ull_start", "GOMP_loop_ordered_start",
        "GOMP_loop_ull_ordered_start", "GOMP_loop_doacross_start", "GOMP_loop_ull_doacross_start",
        "GOMP_sections2_start",
        /* They abort now and then if threads are bound. */
        "GOMP_parallel_loop_runtime", "GOMP_parallel_loop_nonmonotonic_runtime",
        "GOMP_parallel_loop_maybe_nonmonotonic_runtime",
        /* They give gfortran's programs wrong answers. */
        "omp_get_place_num_procs_", "omp_get_place_proc_ids_", "omp_pause_resource_",
        "omp_pause_resource_all_"};
    for (size_t i = 0; i < COUNT_OF(unsound); i++)
        if (strcmp(name, unsound[i]) == 0)
            return true;
    return false;
}

static void *note_needs(struct import import)
{
    void *in_gnu = look_up(gnu, import);
    if (in_gnu && (in_gnu == look_up(RTLD_DEFAULT, import) || is_unsound_in_llvm(import.name)))
        text_format(lacking, sizeof lacking, "%s", import.name);
    schedules_at_run_time |= in_gnu && strstr(import.name, "_runtime");
    return NULL;
}

static void *choose_gnu(struct import import)
{
    return look_up(gnu, import);
}

static void *note_use(struct import import)
{
    program_uses_openmp |= strncmp(import.name, "GOMP_", 5) == 0;
    return NULL;
}

static void visit_modules(import_chooser *choose)
{
    struct link_map *own = NULL;
    dlinfo(gnu, RTLD_DI_LINKMAP, &own);
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        if (module != own && !strstr(module->l_name, "libomp"))
            imports_redirect(module, choose);
}

/* With OMP_PROC_BIND or OMP_PLACES, GCC's runtime has bound this thread to the first place on
 * loading. LLVM's would take that for all there is, and put every thread there. */
static void undo_binding(void)
{
    int (*count_places)(void) = (int (*)(void))dlsym(gnu, "omp_get_num_places");
    int (*count_cpus)(int) = (int (*)(int))dlsym(gnu, "omp_get_place_num_procs");
    void (*list_cpus)(int, int *) = (void (*)(int, int *))dlsym(gnu, "omp_get_place_proc_ids");
    int places = count_places && count_cpus && list_cpus ? count_places() : 0;
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int place = 0; place < places; place++) {
        int cpus[CPU_SETSIZE];
        int count = count_cpus(place) <= CPU_SETSIZE ? count_cpus(place) : 0;
        if (count > 0)
            list_cpus(place, cpus);
        for (int i = 0; i < count; i++)
            CPU_SET((size_t)cpus[i], &all);
    }
    if (places > 0)
        sched_setaffinity(0, sizeof all, &all);
}

static bool has_tool_interface(void)
{
    return dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != NULL;
}

static void settle_replacement(void)
{
    gnu = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!gnu || dlsym(gnu, "GOMP_parallel") == dlsym(RTLD_DEFAULT, "GOMP_parallel"))
        return;
    visit_modules(note_needs);
    if (lacking[0]) {
        visit_modules(choose_gnu);
        return;
    }
    undo_binding();
    if (schedules_at_run_time)
        setenv("OMP_SCHEDULE", "dynamic,1", 0); /* GCC's default, where LLVM's is static */
}

static void explain(void (*tell)(const char *format, ...) PRINTF_LIKE(1))
{
    if (lacking[0])
        tell("--openmp is declined, since LLVM's OpenMP runtime lacks a working %s. The program "
             "runs on GCC's, so OpenMP constructs are not recorded. Build it with Clang, or "
             "install a newer libomp",
             lacking);
    else if (stays_on_gnu)
        tell("GCC's OpenMP runtime reports no constructs, so only the marked regions and "
             "instrumented functions of its workers are recorded. To see them all, start the "
             "program with papitrace run --openmp");
    else if (runtimes_other_tool())
        tell("OpenMP constructs are not recorded, since a runtime takes one tool and "
             "OMP_TOOL_LIBRARIES names %.300s",
             runtimes_other_tool());
}

/* Many libraries load GCC's runtime, whether or not the run uses its threads. */
static void explain_in_trace(void)
{
    bool is_only_in_library = stays_on_gnu && !program_uses_openmp;
    explain(lacking[0] ? notice : is_only_in_library ? footnote : remark);
}

/* A program that has recorded nothing leaves no trace, and the user will wonder why. */
static void explain_at_exit(bool is_exiting)
{
    if (!is_exiting || adapter_trace_has_started() || launch_of_process().rank > 0 ||
        !(lacking[0] || (stays_on_gnu && program_uses_openmp)) || adapter_is_in_forked_child())
        return;
    settings_load_values();
    if (setting_number(SETTING_ENABLE) && !setting_number(SETTING_QUIET))
        explain(say);
}

__attribute__((constructor(102))) static void examine_runtimes(void)
{
    int saved_errno = errno;
    static struct adapter adapter = {.on_start = explain_in_trace, .on_finish = explain_at_exit};
    adapter_register(&adapter);
    if (dlsym(RTLD_DEFAULT, "GOMP_parallel") && !copy_in_program()) {
        stays_on_gnu = !has_tool_interface();
        imports_redirect(_r_debug.r_map, note_use);
        if (!stays_on_gnu && getenv(setting_definitions[SETTING_OPENMP_RUNTIME].name))
            settle_replacement();
    }
    dlerror();
    errno = saved_errno;
}
