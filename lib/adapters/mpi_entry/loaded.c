#include "adapters/mpi_entry/loaded.h"

#include "base/files.h"
#include "base/text.h"
#include "host/guard.h"
#include "host/imports.h"
#include "host/loader.h"
#include "job/notice.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_UNDEFINED_SYMBOL = 127
};

/* Every MPI 3 has this function, while tools and serial stand-ins do not. */
#define MARK_OF_MPI "PMPI_Get_library_version"

const struct link_map *loaded_module_at(const void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    return address && dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

void *loaded_symbol(const struct link_map *module, const char *name)
{
    GUARD_INTERRUPTIBLY();
    void *handle =
        module ? dlopen(module->l_name[0] ? module->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *address = handle ? dlsym(handle, name) : NULL;
    if (handle)
        dlclose(handle);
    dlerror();
    return address;
}

static bool is_ours(const struct link_map *module)
{
    static const char here;
    return module && (module == loaded_module_at(&here) || strstr(module->l_name, ADAPTER_FOLDER));
}

struct search {
    const char *name;
    const char *in_file_name; /* opening a library may run its constructors ahead of their turn */
    void *address;
};

static void search_modules(void *opaque)
{
    struct search *search = opaque;
    for (const struct link_map *module = _r_debug.r_map; module && !search->address;
         module = module->l_next) {
        bool may_have = module->l_name[0] && strstr(basename(module->l_name), search->in_file_name);
        void *address = may_have ? loaded_symbol(module, search->name) : NULL;
        search->address = is_ours(loaded_module_at(address)) ? NULL : address;
    }
}

static void *find(void *scope, const char *name, const char *in_file_name)
{
    GUARD_INTERRUPTIBLY();
    struct search search = {name, in_file_name, dlsym(scope, name)};
    if (!search.address)
        loader_call(search_modules, &search);
    dlerror();
    return search.address;
}

const struct link_map *loaded_mpi(void)
{
    return loaded_module_at(find(RTLD_DEFAULT, MARK_OF_MPI, "libmpi"));
}

const char *loaded_family(const struct link_map *mpi)
{
    if (loaded_symbol(mpi, "ompi_mpi_comm_world"))
        return FAMILY_OF_OPEN_MPI;
    if (loaded_symbol(mpi, "MPIR_Dup_fn"))
        return FAMILY_OF_MPICH;
    return loaded_symbol(mpi, MARK_OF_MPI) ? FAMILY_OF_ITS_OWN : NULL;
}

void *loaded_next(const char *name)
{
    void *address = find(RTLD_NEXT, name, "libmpi");
    return address ? address : find(RTLD_NEXT, name, "");
}

/* The bindings lie beside the MPI, and their names have one of these after "libmpi". */
static void *load_binding(const char *name)
{
    static const char *const infixes[] = {"fort", "_mpifh", "_usempif08"};
    const struct link_map *mpi = loaded_mpi();
    void *address = NULL;
    for (size_t i = 0; mpi && !address && i < COUNT_OF(infixes); i++) {
        char path[PATH_MAX];
        const char *rest = basename(mpi->l_name) + strcspn(basename(mpi->l_name), "_.");
        path_format(path, "%.*s%s%s", (int)(rest - mpi->l_name), mpi->l_name, infixes[i], rest);
        void *library = dlopen(path, RTLD_LAZY | RTLD_GLOBAL);
        address = library ? dlsym(library, name) : NULL;
    }
    dlerror();
    return address;
}

/* mpi_send_ also stands for mpi_send__ and MPI_SEND, and a library may have only one of them. */
static void *next_in_other_spelling(const char *name)
{
    char other[128];
    text_format(other, sizeof other, "%s_", name);
    void *address = loaded_next(other);
    size_t length = strlen(other) - 2;
    other[length] = '\0';
    while (length-- > 0)
        other[length] = text_upper(other[length]);
    return address ? address : loaded_next(other);
}

void *loaded_routine(const char *name)
{
    GUARD_INTERRUPTIBLY();
    void *address = loaded_next(name);
    bool is_fortran = text_ends_with(name, "_");
    if (!address && is_fortran)
        address = next_in_other_spelling(name);
    if (!address && is_fortran)
        address = load_binding(name);
    if (address)
        return address;
    notices_set_quiet(false);
    say("the program calls %s, which none of its libraries has. Link it with the compiler of an "
        "MPI that has this function, and add -Wl,--no-as-needed",
        name);
    _exit(EXIT_UNDEFINED_SYMBOL);
}

static THREAD_LOCAL struct search *wanted_import;

static void *note_import(struct import import)
{
    if (strcmp(import.name, wanted_import->name) == 0 && import.address)
        wanted_import->address = import.address;
    return NULL;
}

void *loaded_import(const void *code, const char *name)
{
    GUARD(NO_LOCK);
    struct search search = {.name = name};
    wanted_import = &search;
    if (loaded_module_at(code))
        imports_redirect(loaded_module_at(code), note_import);
    wanted_import = NULL;
    return search.address;
}

/* Every tool wraps one of these three functions. */
static const char *first_tool_in(void *scope)
{
    static const char *const wrapped[] = {"MPI_Init", "MPI_Init_thread", "MPI_Finalize"};
    GUARD_INTERRUPTIBLY();
    const struct link_map *mpi = loaded_mpi();
    const struct link_map *other_copy = loaded_module_at(dlsym(scope, "papitrace_init"));
    const char *tool = NULL;
    for (size_t i = 0; mpi && !tool && i < COUNT_OF(wrapped); i++) {
        const struct link_map *module = loaded_module_at(dlsym(scope, wrapped[i]));
        if (module && module != mpi && module != other_copy && !is_ours(module))
            tool = module->l_name;
    }
    dlerror();
    return tool;
}

const char *loaded_tool_in_chain(void)
{
    return first_tool_in(RTLD_NEXT);
}

const char *loaded_tool_ahead(void)
{
    return first_tool_in(RTLD_DEFAULT);
}

bool loaded_mpi_says(const char *question)
{
    int (*ask)(int *) = (int (*)(int *))find(RTLD_DEFAULT, question, "libmpi");
    int answer = 0;
    return ask && ask(&answer) == 0 && answer;
}

/* The handles of MPI_COMM_WORLD, MPI_INT and MPI_MIN are part of each family's ABI. */
struct adapter_vote loaded_vote(bool has_adapter)
{
    static const char *const open_mpi_names[] = {"ompi_mpi_comm_world", "ompi_mpi_int",
                                                 "ompi_mpi_op_min"};
    uintptr_t handles[] = {0x44000000, 0x4c000405, 0x58000002};
    struct adapter_vote vote = {-1, 0};
    GUARD_INTERRUPTIBLY();
    bool is_open_mpi = find(RTLD_DEFAULT, open_mpi_names[0], "libmpi");
    if (!is_open_mpi && !find(RTLD_DEFAULT, "MPIR_Dup_fn", "libmpi"))
        return vote;
    for (size_t i = 0; is_open_mpi && i < COUNT_OF(handles); i++)
        handles[i] = (uintptr_t)find(RTLD_DEFAULT, open_mpi_names[i], "libmpi");

    ((int (*)(uintptr_t, int *))find(RTLD_DEFAULT, "PMPI_Comm_rank", "libmpi"))(handles[0],
                                                                                &vote.own_rank);
    int own = has_adapter ? INT_MAX : vote.own_rank;
    int lowest = INT_MAX;
    ((int (*)(int *, int *, int, uintptr_t, uintptr_t, uintptr_t))find(
        RTLD_DEFAULT, "PMPI_Allreduce", "libmpi"))(&own, &lowest, 1, handles[1], handles[2],
                                                   handles[0]);
    vote.first_without = lowest == INT_MAX ? -1 : lowest;
    return vote;
}
