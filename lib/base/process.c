#include "base/process.h"

#include "base/compiler.h"
#include "base/files.h"
#include "base/hash.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

long process_status_field(long pid, enum status_field wanted)
{
    char path[PATH_MAX];
    char status[1024];
    if (!path_format(path, "/proc/%ld/stat", pid) || !file_read_text(path, status, sizeof status))
        return 0;
    const char *field = strrchr(status, ')');
    for (int number = 2; field && number < (int)wanted; number++)
        field = strchr(field + 1, ' ');
    return field ? strtol(field, NULL, 10) : 0;
}

static struct utsname system_names;

static void read_system_names(void)
{
    uname(&system_names);
}

uint64_t process_resident_bytes(void)
{
    char pages[64];
    file_read_text("/proc/self/statm", pages, sizeof pages);
    return strtoull(pages + strcspn(pages, " "), NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}

const char *process_host(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_system_names);
    return system_names.nodename;
}

const char *process_program(void)
{
    return program_invocation_short_name[0] ? program_invocation_short_name : "program";
}

uint64_t process_unique_number(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t number = hash_mix(hash_text(process_host()), (uint64_t)getpid());
    return hash_mix(hash_mix(number, (uint64_t)now.tv_sec), (uint64_t)now.tv_nsec);
}

uint64_t process_identity(long pid)
{
    char boot[64];
    char path[PATH_MAX];
    char mappings[16];
    file_read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    long started = process_status_field(pid, STATUS_START_TIME);

    /* A process that has ended but is not yet reaped has no memory left. */
    bool running = path_format(path, "/proc/%ld/statm", pid) &&
                   file_read_text(path, mappings, sizeof mappings) && mappings[0] != '0';
    return running ? hash_mix(hash_text(boot), (uint64_t)started) | 1 : 0;
}

bool process_is_constant(const void *address)
{
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    for (size_t i = 1; i < count && segments[0].p_type == PT_PHDR; i++) {
        uintptr_t start = (uintptr_t)segments - segments[0].p_vaddr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_LOAD && (uintptr_t)address - start < segments[i].p_filesz)
            return !(segments[i].p_flags & PF_W);
    }
    return false;
}

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#endif

/* The linker provides these bounds of the code: ours, or the whole program's in a static link. */
extern HIDDEN char __ehdr_start[], __etext[]; // NOLINT(*-reserved-identifier,cert-dcl*)

void process_load_code(uintptr_t start, uintptr_t end)
{
    madvise((void *)start, end - start, MADV_POPULATE_READ);
}

void process_load_own_code(void)
{
    const uintptr_t reach = 1 << 20; /* more than all of the library's code */
    uintptr_t here = (uintptr_t)process_load_own_code / reach * reach;
    process_load_code(MAX_OF((uintptr_t)__ehdr_start + reach, here) - reach,
                      MIN_OF((uintptr_t)__etext, here + 2 * reach));
}
