#include "host/private_libraries.h"

#include "base/environment.h"
#include "base/files.h"
#include "host/guard.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static Lmid_t space = LM_ID_NEWLM;
static int *(*_Atomic private_errno)(void);
static locale_t (*_Atomic private_uselocale)(locale_t);

/* The copy starts out on the host's array, which the host's next setenv may free. */
static void give_own_environment(void *library)
{
    char *const **private_environ = dlsym(library, "__environ");
    if (private_environ)
        *private_environ = environment_copy();
}

/* The copy never learns that a thread has ended, and would give each new one an arena. */
static void use_one_arena(void *library)
{
    int (*private_mallopt)(int, int) = (int (*)(int, int))dlsym(library, "mallopt");
    if (private_mallopt)
        private_mallopt(M_ARENA_MAX, 1);
}

/* Before glibc 2.34, a copy of libpthread installs its own handlers for the two signals that carry
 * cancellation and setuid. They know none of the host's threads, so its setuid would wait for ever.
 * sigaction refuses these signals, which leaves the system call. */
static void *load_keeping_handlers(const char *path)
{
    uint64_t actions[2][8];
    for (int i = 0; i < 2; i++)
        syscall(SYS_rt_sigaction, __SIGRTMIN + i, NULL, actions[i], _NSIG / 8);
    void *library = dlmopen(space, path, RTLD_NOW | RTLD_LOCAL);
    for (int i = 0; strverscmp(gnu_get_libc_version(), "2.34") < 0 && i < 2; i++)
        syscall(SYS_rt_sigaction, __SIGRTMIN + i, actions[i], NULL, _NSIG / 8);
    return library;
}

void *private_library_load(const char *directory, const char *soname)
{
    GUARD(LOCK_PRIVATE_LIBRARIES);
    private_libraries_prepare_thread();
    char path[PATH_MAX];
    bool is_there =
        directory && path_format(path, "%s/%s", directory, soname) && access(path, R_OK) == 0;
    void *library = load_keeping_handlers(is_there ? path : soname);
    if (!library)
        return NULL;
    if (space == LM_ID_NEWLM) {
        dlinfo(library, RTLD_DI_LMID, &space);
        use_one_arena(library);
        private_errno = (int *(*)(void))dlsym(library, "__errno_location");
        private_uselocale = (locale_t(*)(locale_t))dlsym(library, "uselocale");
    }
    give_own_environment(library);
    dlerror();
    return library;
}

/* Only the host's C library sets up new threads, so the copy's ctype tables start out NULL. */
void private_libraries_prepare_thread(void)
{
    if (private_uselocale)
        private_uselocale(LC_GLOBAL_LOCALE);
}

void private_libraries_set_errno(int error)
{
    if (private_errno)
        *private_errno() = error;
}
