/* Makes a call from papitrace go wrong. FAULT is "FUNCTION N HOW": the Nth call fails "once", fails
 * "always" from then on, gets half done before the process is "killed", or is "paused" until there
 * is a file named go. With "at-exit" after that, the calls are counted from the program's exit on.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(*-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern void *__libc_malloc(size_t size);
extern void *__libc_calloc(size_t count, size_t size);
extern void *__libc_realloc(void *memory, size_t size);

static const char *plan;

static void read_plan(void)
{
    plan = getenv("FAULT");
}

__attribute__((constructor)) static void start(void)
{
    const char *given = getenv("FAULT");
    if (given && strstr(given, "at-exit"))
        atexit(read_plan);
    else
        read_plan();
}

/* Only libotf2 uses stdio on files. Any library may lie below a folder that is called papitrace. */
static int is_ours(const char *module, const char *function)
{
    if (strcmp(function, "stdio") == 0)
        return strstr(module, "libotf2") || strstr(module, "libopen-trace-format2");
    return strstr(basename(module), "papitrace") || strstr(module, "/papitrace/mpi/");
}

static int is_due(const char *function, void *caller)
{
    static long calls;
    Dl_info module;
    size_t length = strlen(function);
    if (!plan || strncmp(plan, function, length) != 0 || plan[length] != ' ' ||
        !dladdr(caller, &module) || !is_ours(module.dli_fname, function))
        return 0;
    long wanted = strtol(plan + length, NULL, 10);
    if (++calls == wanted)
        (void)!write(STDOUT_FILENO, "fault\n", 6);
    if (strstr(plan, "paused")) {
        while (calls == wanted && access("go", F_OK) != 0)
            usleep(1000);
        return 0;
    }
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

int link(const char *from, const char *to)
{
    return DUE("link") ? fail_with(EIO) : linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

ssize_t pread(int fd, void *data, size_t size, off_t offset)
{
    return DUE("pread") ? fail_with(EIO) : syscall(SYS_pread64, fd, data, size, offset);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    return DUE("open") ? fail_with(EIO) : openat(AT_FDCWD, path, flags, mode);
}

int stat(const char *path, struct stat *status)
{
    return DUE("stat") ? fail_with(EIO) : fstatat(AT_FDCWD, path, status, 0);
}

int lstat(const char *path, struct stat *status)
{
    return DUE("stat") ? fail_with(EIO) : fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

#if !__GLIBC_PREREQ(2, 33)
/* An older glibc's headers turn those two into these. */
int __xstat(int version, const char *path, struct stat *status)
{
    return DUE("stat") ? fail_with(EIO) : __fxstatat(version, AT_FDCWD, path, status, 0);
}

int __lxstat(int version, const char *path, struct stat *status)
{
    return DUE("stat") ? fail_with(EIO)
                       : __fxstatat(version, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}
#endif

int mkdir(const char *path, mode_t mode)
{
    return DUE("mkdir") ? fail_with(EIO) : mkdirat(AT_FDCWD, path, mode);
}

int unlink(const char *path)
{
    return DUE("remove") ? fail_with(EIO) : unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return DUE("remove") ? fail_with(EIO) : unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

FILE *fopen(const char *path, const char *mode)
{
    return DUE("stdio") && fail_with(EIO) ? NULL : NEXT(fopen)(path, mode);
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *file)
{
    return DUE("stdio") && fail_with(EIO) ? 0 : NEXT(fwrite)(data, size, count, file);
}

/* What was still buffered is lost, as when a network file system reports an error late. */
int fclose(FILE *file)
{
    int due = DUE("stdio");
    if (due)
        __fpurge(file);
    int result = NEXT(fclose)(file);
    return due ? fail_with(EIO) : result;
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
// NOLINTEND(*-reserved-identifier,readability-inconsistent-declaration-parameter-name)
