#include "counters/libraries.h"

#include "base/text.h"
#include "counters/perf_descriptor.h"
#include "host/descriptors.h"
#include "host/imports.h"
#include "host/library_copy.h"
#include "host/private_libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *papi;
static struct pfm_library pfm;
static bool has_pfm;
static char papi_error[256];

static long syscall_for_papi(long number, ...)
{
    va_list list;
    long given[6];
    va_start(list, number);
    for (size_t i = 0; i < COUNT_OF(given); i++)
        given[i] = va_arg(list, long);
    va_end(list);

    long result = number == SYS_perf_event_open
                      ? perf_descriptor_open((void *)given[0], (int)given[1], (int)given[2],
                                             (int)given[3], (unsigned long)given[4])
                      : syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
    if (result < 0)
        private_libraries_set_errno(errno);
    return result;
}

static long read_for_papi(int fd, void *data, size_t size)
{
    long result = perf_descriptor_read(fd, data, size);
    if (likely(result >= 0))
        return result;
    private_libraries_set_errno((int)-result);
    return -1;
}

static int close_for_papi(int fd)
{
    if (!descriptor_is_kept(fd))
        return close(fd);
    perf_descriptor_close(fd);
    return 0;
}

/* PAPI's descriptors then follow the same rules as ours. */
static void *choose_for_papi(struct import import)
{
    if (strcmp(import.name, "syscall") == 0)
        return (void *)syscall_for_papi;
    if (strcmp(import.name, "read") == 0)
        return (void *)read_for_papi;
    return strcmp(import.name, "close") == 0 ? (void *)close_for_papi : NULL;
}

static const struct link_map *module_of(void *library)
{
    struct link_map *module = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &module) == 0 ? module : NULL;
}

static void *loaded(void *library)
{
    const char *error = dlerror();
    if (!library)
        text_format(papi_error, sizeof papi_error, "%s", error ? error : "");
    return library;
}

static void *load_privately(const char *directory, const char *name)
{
    void *library = loaded(private_library_load(directory, name));
    if (module_of(library))
        imports_redirect(module_of(library), choose_for_papi);
    return library;
}

static void load(void)
{
    papi = load_privately(PAPI_DIRECTORY, PAPI_SONAME);

    /* PAPI usually brings libpfm4 along, either as a dependency or built in. */
    void *library = papi && dlsym(papi, "pfm_get_os_event_encoding")
                        ? papi
                        : private_library_load(PFM_DIRECTORY, PFM_SONAME);
    has_pfm = library != NULL;
#define RESOLVE(name)                                                                              \
    has_pfm = has_pfm && (pfm.name = (__typeof__(pfm.name))dlsym(library, "pfm_" #name));
    PFM_FUNCTIONS(RESOLVE)
    dlerror();
}

void *private_papi(void)
{
    static bool tried;
    if (!tried)
        load();
    tried = true;
    private_libraries_prepare_thread();
    return papi;
}

const struct pfm_library *private_pfm(void)
{
    private_papi();
    return has_pfm ? &pfm : NULL;
}

static bool copy_papi(char copy[PATH_MAX])
{
    if (!private_papi())
        return false;
    if (library_copy(module_of(papi)->l_name, copy))
        return true;
    text_format(papi_error, sizeof papi_error, "no copy of it could be made in memory: %s",
                text_of_error(errno));
    return false;
}

void *private_papi_copy(void)
{
    char copy[PATH_MAX];
    return copy_papi(copy) ? load_privately(NULL, copy) : NULL;
}

/* The copy never uses libpfm4, but needs it, and may not find it. It is loaded from where the
 * original found it. */
void *papi_copy_beside_program(void)
{
    char copy[PATH_MAX];
    if (!copy_papi(copy))
        return NULL;
    Dl_info found;
    if (has_pfm && dladdr((void *)pfm.initialize, &found) &&
        strcmp(found.dli_fname, module_of(papi)->l_name) != 0)
        dlopen(found.dli_fname, RTLD_LAZY | RTLD_LOCAL);
    return loaded(dlopen(copy, RTLD_NOW | RTLD_LOCAL));
}

const char *papi_loading_error(void)
{
    return papi_error;
}
