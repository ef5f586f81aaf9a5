#include "adapters/mpi/linkage.h"

#include "adapters/mpi/call.h"
#include "adapters/mpi/chain.h"
#include "host/copies.h"
#include "host/guard.h"
#include "host/imports.h"
#include "host/stacks.h"
#include "job/notice.h"

#include <dlfcn.h>
#include <strings.h>
#include <unistd.h>

enum {
    MODULES_MAX = 64
};

static struct {
    const struct link_map *tracer;
    const struct link_map *our_mpi;
    const struct link_map *other_mpi;
    void *users[MODULES_MAX]; /* handles of the libraries that depend on the other MPI */
    size_t user_count;
} found;

static const struct link_map *module_at(const void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    return address && dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

/* A handle's lookups cover only that library and its dependencies. */
static void *handle_of(const struct link_map *module)
{
    return module->l_name[0] ? dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static const struct link_map *first_module(void)
{
    const struct link_map *module = found.tracer;
    while (module->l_prev)
        module = module->l_prev;
    return module;
}

static void find_mpis(void)
{
    found.tracer = module_at(&found);
    void *own = found.tracer ? handle_of(found.tracer) : NULL;
    found.our_mpi = own ? module_at(dlsym(own, "PMPI_Init")) : NULL;
    if (!found.our_mpi)
        return;
    const struct link_map *next_in_line = module_at(dlsym(RTLD_NEXT, "MPI_Init"));
    for (const struct link_map *module = first_module(); module; module = module->l_next) {
        /* Opening any other library could run its constructors ahead of their turn. */
        void *handle = strstr(module->l_name, "/libmpi") ? handle_of(module) : NULL;
        const struct link_map *provider = handle ? module_at(dlsym(handle, "PMPI_Init")) : NULL;
        if (handle && !provider && module == next_in_line)
            provider = module; /* a serial stand-in, such as MUMPS's libmpiseq */
        if (provider && provider != found.our_mpi && found.user_count < MODULES_MAX) {
            found.other_mpi = provider;
            found.users[found.user_count++] = handle;
        } else if (handle) {
            dlclose(handle);
        }
    }
    dlerror();
}

static bool is_ours(const void *address)
{
    const struct link_map *module = module_at(address);
    return module && (module == found.tracer || module == found.our_mpi);
}

static void *choose_other_mpi(struct import import)
{
    if (!is_ours(dlsym(RTLD_DEFAULT, import.name)))
        return NULL;
    for (size_t i = 0; i < found.user_count; i++) {
        void *address = dlsym(found.users[i], import.name);
        if (address && !is_ours(address))
            return address;
    }
    return NULL;
}

bool linkage_yield_to_other_mpi(void)
{
    if (found.other_mpi)
        return true;
    GUARD(NO_LOCK);
    find_mpis();
    if (found.other_mpi) {
        for (const struct link_map *module = first_module(); module; module = module->l_next)
            if (module != found.our_mpi)
                imports_redirect(module, choose_other_mpi);
        if (adapter_speaks_for_job()) {
            notice("MPI calls are not traced: the program uses another MPI (%.300s) than papitrace "
                   "was built for (%.300s). Build papitrace with MPICC set to the program's mpicc",
                   found.other_mpi->l_name, found.our_mpi->l_name);
            adapter_release_notices();
        }
    }
    return found.other_mpi != NULL;
}

static void *own_handle;

static void *choose_our_wrapper(struct import import)
{
    void *address =
        strncasecmp(import.name, "MPI_", 4) == 0 ? dlsym(own_handle, import.name) : NULL;
    return module_at(address) == found.tracer ? address : NULL;
}

static void attach(void *is_running)
{
    if (linkage_yield_to_other_mpi() || mpi.size > 0 || !found.tracer || !found.tracer->l_name[0])
        return;
    GUARD(NO_LOCK);
    own_handle = dlopen(found.tracer->l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    for (const struct link_map *module = first_module(); own_handle && module;
         module = module->l_next)
        if (module != found.tracer && module != found.our_mpi)
            imports_redirect(module, choose_our_wrapper);
    int started = 0;
    int ended = 0;
    PMPI_Initialized(&started);
    PMPI_Finalized(&ended);
    *(bool *)is_running = started && !ended;
}

bool linkage_attach_late(void)
{
    bool is_running = false;
    stack_call_on_own(attach, &is_running);
    return is_running;
}

/* The library that comes first in a scope with one of the functions that every MPI tool wraps, if
 * it is neither an MPI nor a papitrace. */
static const struct link_map *first_tool_in(void *scope)
{
    static const char *const wrapped[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"};
    const struct link_map *other_copy = module_at(dlsym(scope, "papitrace_init"));
    dlerror();
    for (size_t i = 0; found.our_mpi && !found.other_mpi && i < COUNT_OF(wrapped); i++) {
        const struct link_map *module = module_at(dlsym(scope, wrapped[i]));
        if (module && module != found.our_mpi && module != found.tracer && module != other_copy)
            return module;
    }
    return NULL;
}

static atomic_bool has_mpi_session;

#ifdef HAVE_MPI_4
EXPORTED int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *made)
{
    has_mpi_session = true;
    return PMPI_Session_init(info, handler, made);
}
#endif

static void explain_bypass(bool started, const struct link_map *tool)
{
    if (tool && tool->l_name[0])
        notice("MPI calls were not traced, because %.600s takes them first. Start the program with "
               "papitrace run, or put libpapitrace.so first in LD_PRELOAD; both tools then work",
               tool->l_name);
    else if (tool)
        notice("MPI calls were not traced, because the program has MPI wrappers of its own, which "
               "call PMPI. Link it without them");
    else
        notice("MPI calls were not traced, because %s",
               started ? "MPI started without passing through papitrace. Put -lpapitrace ahead of "
                         "MPI's libraries: mpicc app.c -lpapitrace"
                       : "the program used only MPI sessions. Tracing needs MPI_Init, and "
                         "communicators that come from MPI_COMM_WORLD");
}

static void report_bypassed_wrappers(bool is_exiting)
{
    int started = 0;
    if (!is_exiting || mpi.size > 0 || found.other_mpi || guard_active() ||
        adapter_is_in_forked_child())
        return;
    PMPI_Initialized(&started);
    if (!(started || has_mpi_session) || copy_in_program())
        return;
    const struct link_map *tool = started ? first_tool_in(RTLD_DEFAULT) : NULL;
    if (adapter_speaks_for_job()) {
        explain_bypass(started, tool);
        adapter_release_notices();
    }
}

/* Fortran bindings of the other MPI could reach ours without ever passing through a wrapper. */
__attribute__((constructor)) static void check_at_load(void)
{
    static struct adapter adapter = {.on_finish = report_bypassed_wrappers};
    adapter_register(&adapter);
    linkage_yield_to_other_mpi();
    const struct link_map *tool = first_tool_in(RTLD_NEXT);
    chain_tool = tool ? tool->l_name : NULL;
}
