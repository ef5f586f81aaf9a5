/* Makes a call from papitrace go wrong. FAULT is "FUNCTION N HOW": the Nth call fails "once", fails
 * "always" from then on, or gets half done before the process is "killed". */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name)
extern void *__libc_malloc(size_t size);
extern void *__libc_calloc(size_t count, size_t size);
extern void *__libc_realloc(void *memory, size_t size);

static const char *plan;

__attribute__((constructor)) static void read_plan(void)
{
    plan = getenv("FAULT");
}

static int is_due(const char *function, void *caller)
{
    static long calls;
    Dl_info module;
    size_t length = strlen(function);
    if (!plan || strncmp(plan, function, length) != 0 || plan[length] != ' ' ||
        !dladdr(caller, &module) || !strstr(module.dli_fname, "papitrace"))
        return 0;
    long wanted = strtol(plan + length, NULL, 10);
    if (++calls == wanted)
        (void)!write(STDOUT_FILENO, "fault\n", 6);
    return calls == wanted || (calls > wanted && strstr(plan, "always"));
}

#define DUE(function) is_due(function, __builtin_return_address(0))

static int fail_with(int error)
{
    if (strstr(plan, "killed"))
        raise(SIGKILL);
    errno = error;
    return -1;
}

ssize_t pwrite(int fd, const void *data, size_t size, off_t offset)
{
    int due = DUE("pwrite");
    long written = syscall(SYS_pwrite64, fd, data, due ? size / 2 : size, offset);
    return due ? fail_with(EDQUOT) : written;
}

int rename(const char *from, const char *to)
{
    return DUE("rename") ? fail_with(EIO) : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    if (DUE("mmap") && fail_with(ENOMEM))
        return MAP_FAILED;
    return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

void *malloc(size_t size)
{
    return DUE("malloc") && fail_with(ENOMEM) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return DUE("malloc") && fail_with(ENOMEM) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    return DUE("malloc") && fail_with(ENOMEM) ? NULL : __libc_realloc(memory, size);
}
// NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name)
