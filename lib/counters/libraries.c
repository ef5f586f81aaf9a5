#include "counters/libraries.h"

#include "base/descriptors.h"
#include "base/imports.h"
#include "base/pages.h"
#include "base/text.h"
#include "counters/perf_descriptor.h"

#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <stdarg.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *papi;
static void *pfm;
static char papi_error[256];

/* The namespace has its own C library, and so its own errno, locale and environment. */
static int *(*private_errno)(void);
static locale_t (*private_uselocale)(locale_t);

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
        *private_errno() = errno;
    return result;
}

static long read_for_papi(int fd, void *data, size_t size)
{
    long result = perf_descriptor_read(fd, data, size);
    if (likely(result >= 0))
        return result;
    *private_errno() = (int)-result;
    return -1;
}

static int close_for_papi(int fd)
{
    if (!descriptor_is_kept(fd))
        return close(fd);
    perf_descriptor_close(fd);
    return 0;
}

/* PAPI's counters then follow the same rules as the direct backend's. */
static void *choose_for_papi(const char *name)
{
    if (strcmp(name, "syscall") == 0)
        return (void *)syscall_for_papi;
    if (strcmp(name, "read") == 0)
        return (void *)read_for_papi;
    return strcmp(name, "close") == 0 ? (void *)close_for_papi : NULL;
}

/* The copy starts out on the host's array, which the host's next setenv may free. */
static void give_own_environment(void *library)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **copy = permanent_allocate((count + 1) * sizeof *copy);
    for (size_t i = 0; copy && i < count; i++)
        copy[i] = permanent_copy(environ[i]);
    char ***private_environ = dlsym(library, "__environ");
    if (private_environ)
        *private_environ = copy;
}

/* The copy never learns that a thread has ended, and would give each new one an arena. */
static void use_one_arena(void *library)
{
    int (*private_mallopt)(int, int) = (int (*)(int, int))dlsym(library, "mallopt");
    if (private_mallopt)
        private_mallopt(M_ARENA_MAX, 1);
}

static void *load_from(Lmid_t space, const char *directory, const char *soname)
{
    char path[4096];
    text_format(path, sizeof path, "%s/%s", directory, soname);
    return dlmopen(space, access(path, R_OK) == 0 ? path : soname, RTLD_NOW | RTLD_LOCAL);
}

static void load(void)
{
    papi = load_from(LM_ID_NEWLM, PAPI_DIRECTORY, PAPI_SONAME);
    if (!papi)
        text_format(papi_error, sizeof papi_error, "%s", dlerror());

    /* PAPI usually brings libpfm4 along, either as a dependency or built in. */
    Lmid_t space = LM_ID_NEWLM;
    if (papi)
        dlinfo(papi, RTLD_DI_LMID, &space);
    pfm = papi && dlsym(papi, "pfm_get_os_event_encoding")
              ? papi
              : load_from(space, PFM_DIRECTORY, PFM_SONAME);

    void *either = papi ? papi : pfm;
    if (either) {
        give_own_environment(either);
        use_one_arena(either);
        private_errno = (int *(*)(void))dlsym(either, "__errno_location");
        private_uselocale = (locale_t(*)(locale_t))dlsym(either, "uselocale");
    }
    struct link_map *module = NULL;
    if (papi && private_errno && dlinfo(papi, RTLD_DI_LINKMAP, &module) == 0)
        imports_redirect(module, choose_for_papi);
    dlerror();
}

void *private_symbol(const char *name)
{
    static bool tried;
    if (!tried)
        load();
    tried = true;

    /* Only the host's C library sets up new threads, so the copy's ctype tables start out NULL. */
    if (private_uselocale)
        private_uselocale(LC_GLOBAL_LOCALE);
    void *library = text_starts_with(name, "pfm_") ? pfm : papi;
    return library && name[0] ? dlsym(library, name) : NULL;
}

const char *private_papi_error(void)
{
    return papi_error;
}
