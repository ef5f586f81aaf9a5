#include "adapters/mpi_entry/binder.h"

#include "adapters/mpi_entry/catalog.h"
#include "adapters/mpi_entry/loaded.h"
#include "adapters/mpi_entry/progress.h"
#include "base/files.h"
#include "base/process.h"
#include "base/text.h"
#include "host/copies.h"
#include "host/guard.h"
#include "host/imports.h"
#include "host/loader.h"
#include "host/mappings.h"
#include "job/notice.h"
#include "job/settings.h"
#include "papitrace_binding.h"
#include "record/adapter.h"

#include <dlfcn.h>
#include <errno.h>

#define HOW_TO_ADD                                                                                 \
    "in papitrace's build folder, run: make install-mpi-adapters MPI_ADAPTERS=PATH/mpicc"

/* The dynamic loader's lock guards this. */
static struct {
    bool has_chosen;
    const struct link_map *mpi;
    struct installed_adapter adapter;
    bool has_adapter;
    atomic_bool must_vote;
    char trouble[400]; /* why an adapter of the right family was not loaded */
} bound;

static bool is_fortran(const char *name)
{
    return text_ends_with(name, "_");
}

/* The kernel's path is the real one, whatever links led to the library. */
static void find_own_path(char path[PATH_MAX])
{
    struct buffer mappings = {0};
    struct mapping own = {.path = loaded_module_at(&bound)->l_name};
    if (mappings_read(&mappings))
        mappings_find(&mappings, (uintptr_t)find_own_path, &own);
    path_format(path, "%s", own.path);
    buffer_release(&mappings);
}

/* A linker drops the MPI from a program that calls only what our stubs provide. Such a program
 * cannot be Open MPI's if it passes a handle from C, as those are symbols of the library. */
static void load_dropped_mpi(const char *library, const char *first_call)
{
    const char *family = catalog_family_of_launcher();
    if (!catalog_load_mpi(library,
                          family                   ? family
                          : is_fortran(first_call) ? DEFAULT_MPI_FAMILY
                                                   : FAMILY_OF_MPICH,
                          &bound.adapter) &&
        !family)
        catalog_load_mpi(library, NULL, &bound.adapter);
}

/* A program may test a weak symbol to learn whether its MPI has a newer function. Our stub must not
 * make it think so. */
static void *hide_if_missing(struct import import)
{
    bool is_stub = import.is_weak && strncmp(import.name, "MPI_", 4) == 0 &&
                   !is_fortran(import.name) &&
                   loaded_module_at(import.address) == loaded_module_at(&bound);
    return is_stub && !loaded_next(import.name) ? IMPORT_ABSENT : NULL;
}

/* For a name that the module lacks, dlsym finds our stub. Comparing with that is far cheaper than
 * dladdr, which searches every symbol of the address's library. */
static void take_wrappers(void *module)
{
    void *own = dlopen(loaded_module_at(&bound)->l_name, RTLD_LAZY | RTLD_NOLOAD);
    const struct link_map *code = NULL;
    if (dlinfo(module, RTLD_DI_LINKMAP, &code) == 0)
        process_load_code(code->l_addr, (uintptr_t)code->l_ld);
    for (size_t stub = 0; own && stub < stub_count; stub++) {
        void *wrapper = dlsym(module, stub_names[stub]);
        if (wrapper && wrapper != dlsym(own, stub_names[stub]))
            stub_targets[stub] = (stub_target)wrapper;
    }
}

static bool fits(const struct installed_adapter *adapter, const char *family)
{
    return strcmp(adapter->family, family) == 0 &&
           (strcmp(family, FAMILY_OF_ITS_OWN) != 0 ||
            strcmp(basename(adapter->mpi), basename(bound.mpi->l_name)) == 0);
}

/* An adapter takes MPI's symbols from the global scope, so a local MPI has to join that. */
static void load_adapter(const char *library)
{
    const char *family = loaded_family(bound.mpi);
    struct buffer list = catalog_read(library, bound.mpi->l_name);
    for (size_t i = 0;
         family && !bound.has_adapter && i < BUFFER_COUNT(&list, struct installed_adapter); i++) {
        char path[PATH_MAX];
        bound.adapter = BUFFER_ITEMS(&list, struct installed_adapter)[i];
        if (!fits(&bound.adapter, family) || !path_format(path, "%s.so", bound.adapter.stem))
            continue;
        bool is_usable = !bound.adapter.is_stale &&
                         dlopen(bound.mpi->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
        void *module = is_usable ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
        bound.has_adapter = module != NULL;
        if (module)
            take_wrappers(module);
        else if (!bound.trouble[0])
            text_format(bound.trouble, sizeof bound.trouble, " (%s: %s)", bound.adapter.name,
                        bound.adapter.is_stale ? "it is from another build of papitrace"
                                               : dlerror());
    }
    if (list.failed)
        text_format(bound.trouble, sizeof bound.trouble, " (%s)", text_of_error(ENOMEM));
    buffer_release(&list);
}

static void explain_no_adapter(const char *first_call)
{
    const struct link_map *provider =
        bound.mpi ? bound.mpi : loaded_module_at(loaded_next(first_call));
    if (bound.mpi)
        notice("MPI calls are not traced: papitrace has no adapter for the program's MPI, "
               "%.300s%.300s. To add one, " HOW_TO_ADD,
               provider->l_name, bound.trouble);
    else if (provider)
        notice("MPI calls are not traced: they go to %.600s, which is a serial stand-in for MPI",
               provider->l_name);
    adapter_release_notices();
    adapter_enforce_strict();
}

void binder_note_start(void)
{
    if (!bound.must_vote || !loaded_mpi_says("PMPI_Initialized") ||
        !atomic_exchange(&bound.must_vote, false))
        return;
    struct adapter_vote vote = loaded_vote(false);
    if (vote.first_without == vote.own_rank && !adapter_speaks_for_job())
        explain_no_adapter("MPI_Init");
}

static void choose_adapter(void *first_call)
{
    const char *name = *(const char **)first_call;
    if (bound.has_chosen)
        return;
    bound.has_chosen = true;
    char library[PATH_MAX];
    find_own_path(library);
    if (!loaded_mpi() && !loaded_next(name))
        load_dropped_mpi(library, name);
    bound.mpi = loaded_mpi();
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next)
        imports_redirect(module, hide_if_missing);
    if (copy_in_program())
        return;
    if (bound.mpi)
        load_adapter(library);
    if (!bound.has_adapter) {
        progress_note_start();
        bound.must_vote = bound.mpi != NULL;

        /* The ranks cannot talk to each other yet, so the first speaks for all. */
        if (adapter_speaks_for_job() || setting_number(SETTING_STRICT))
            explain_no_adapter(name);
    }
    dlerror();
}

/* MPICH's family has wrappers for few Fortran routines, since its bindings call the C functions. */
static void explain_missing_wrapper(const char *name, const void *routine)
{
    bool may_reach_c = is_fortran(name) && strcmp(bound.adapter.family, FAMILY_OF_MPICH) == 0;
    if (may_reach_c && (loaded_import(routine, "MPI_Send") || !loaded_import(routine, "PMPI_Send")))
        return;
    if (may_reach_c)
        notice_once(
            "MPI calls from Fortran are not traced, as this MPI's bindings bypass its C functions");
    else
        notice_once("%s and other newer calls are not traced, as the adapter %s is for an older "
                    "MPI. To add one for the program's, " HOW_TO_ADD,
                    name, bound.adapter.name);
    adapter_note_incomplete(INCOMPLETE_MPI);
}

stub_target binder_bind(size_t stub)
{
    GUARD_INTERRUPTIBLY();
    const char *name = stub_names[stub];
    loader_call(choose_adapter, (void *)&name);
    if (progress_is_joining_late() && !text_contains_nocase(name, "abort"))
        binder_note_start();
    if (!stub_targets[stub]) {
        void *routine = loaded_routine(name);
        if (bound.has_adapter)
            explain_missing_wrapper(name, routine);
        stub_targets[stub] = (stub_target)routine;
    }
    return stub_targets[stub];
}

static void *choose_stub(struct import import)
{
    const struct link_map *own = loaded_module_at(&bound);
    void *stub =
        text_starts_with_nocase(import.name, "MPI_") ? loaded_symbol(own, import.name) : NULL;
    return stub && !(import.is_weak && !import.address) ? stub : NULL;
}

static void attach(void *unused)
{
    (void)unused;
    const struct link_map *own = loaded_module_at(&bound);
    const struct link_map *mpi = loaded_mpi();
    if (bound.has_chosen || !dlopen(own->l_name, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL))
        return;
    for (const struct link_map *module = _r_debug.r_map; mpi && module; module = module->l_next)
        if (module != own && module != mpi)
            imports_redirect(module, choose_stub);
    if (loaded_mpi_says("PMPI_Initialized") && !loaded_mpi_says("PMPI_Finalized"))
        progress_note_late_load();
}

int papitrace_attach_mpi(void)
{
    GUARD_INTERRUPTIBLY();
    loader_call(attach, NULL);
    return PAPITRACE_OK;
}
