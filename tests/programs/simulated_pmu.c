/* Gives the program a CPU on which every hardware event counts page faults, so that its true value
 * is known. The kernel still does the counting and the timing. These variables shape the CPU:
 *
 *   PMU_COUNTERS  how many events a group may have; 2 by default
 *   PMU_WATCHDOG  how many counters are taken. A group that needs those opens, but never runs
 *   PMU_CPU       the only CPU on which events run, as if another tool had the hardware elsewhere
 *   PMU_ATOM_CPU  the same for the events of a second type of core
 *   PMU_RDPMC     "right" or "wrong": offers rdpmc, and answers it when it traps
 *   PMU_NO_PAGES  refuses to map any event, as the kernel does past perf_event_mlock_kb
 *   PMU_LOG       prints each event that is opened */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

enum {
    ATOM_TYPE = 10,
    MOST = 4096,
    OFFSET = 5000 /* what the page adds to the counter, which therefore starts out negative */
};

/* By the kernel's id, which survives the duplication of a descriptor. */
static struct event {
    uint64_t id;
    int is_hardware, place, fd;
} events[MOST];
static _Atomic int event_count;

static long setting(const char *name, long preset)
{
    const char *given = getenv(name);
    return given ? strtol(given, NULL, 10) : preset;
}

static long real_syscall(long number, const long given[6])
{
    static long (*_Atomic real)(long, ...);
    if (!real)
        real = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

static uint64_t id_of(int fd)
{
    uint64_t id = 0;
    int saved_errno = errno;
    real_syscall(SYS_ioctl, (long[6]){fd, (long)PERF_EVENT_IOC_ID, (long)&id});
    errno = saved_errno;
    return id;
}

static struct event *event_at(int fd)
{
    uint64_t id = id_of(fd);
    for (int i = 0; id && i < MOST; i++)
        if (events[i].id == id)
            return &events[i];
    return NULL;
}

/* A group's reading starts with the number of its present members. */
static long size_of_group(int fd)
{
    uint64_t reading[80] = {0};
    const struct event *leader = event_at(fd);
    return leader && leader->is_hardware && read(fd, reading, sizeof reading) > 0 ? (long)reading[0]
                                                                                  : 0;
}

static long open_event(long given[6])
{
    struct perf_event_attr attributes = *(struct perf_event_attr *)given[0];
    int leader = (int)given[3];
    int is_hardware = attributes.type != PERF_TYPE_SOFTWARE;
    int is_atom = attributes.type == ATOM_TYPE ||
                  (attributes.type != PERF_TYPE_RAW && attributes.config >> 32 == ATOM_TYPE);
    if (attributes.type == PERF_TYPE_RAW)
        attributes.config &= ~0x530000ULL; /* the kernel ignores these, which old libpfm4s set */
    if (getenv("PMU_LOG"))
        printf("type=%u config=%#llx config1=%#llx modes=%s%s\n", attributes.type,
               attributes.config, attributes.config1, attributes.exclude_user ? "" : "u",
               attributes.exclude_kernel ? "" : "k");
    long place = size_of_group(leader);
    if (is_hardware && place >= setting("PMU_COUNTERS", 2)) {
        errno = EINVAL;
        return -1;
    }
    if (is_hardware) {
        attributes.type = PERF_TYPE_SOFTWARE;
        attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
        attributes.exclude_kernel = 1; /* so that the tests need no privileges */
        given[2] = setting(is_atom ? "PMU_ATOM_CPU" : "PMU_CPU", (int)given[2]);
    }
    given[0] = (long)&attributes;
    int fd = (int)real_syscall(SYS_perf_event_open, given);
    if (fd >= 0) {
        struct event *event = &events[event_count++ % MOST];
        *event = (struct event){id_of(fd), is_hardware, (int)place, -1};
    }
    return fd;
}

/* The sixth argument is read from the stack, whether or not the caller gave one. */
__attribute__((no_sanitize_address)) long syscall(long number, ...); // NOLINT(readability-*)

long syscall(long number, ...)
{
    va_list list;
    long given[6];
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        given[i] = va_arg(list, long);
    va_end(list);
    return number == SYS_perf_event_open ? open_event(given) : real_syscall(number, given);
}

int ioctl(int fd, unsigned long request, ...)
{
    va_list list;
    va_start(list, request);
    long argument = va_arg(list, long);
    va_end(list);
    if (request == PERF_EVENT_IOC_ENABLE &&
        size_of_group(fd) > setting("PMU_COUNTERS", 2) - setting("PMU_WATCHDOG", 0))
        return 0;
    return (int)real_syscall(SYS_ioctl, (long[6]){fd, (long)request, argument});
}

#if defined(__x86_64__)
static long traps, error_of_rdpmc;

/* The counter's number is the event's place in the table. The bits above its width are junk. */
static void answer_rdpmc(int number, siginfo_t *about, void *context)
{
    (void)about;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (memcmp((void *)registers[REG_RIP], "\x0f\x33", 2) != 0) {
        signal(number, SIG_DFL);
        return;
    }
    const struct event *event = &events[(uint32_t)registers[REG_RCX]];
    uint64_t reading[80];
    if (read(event->fd, reading, sizeof reading) <= 0)
        abort();
    uint64_t value = reading[3 + event->place] - OFFSET + (uint64_t)error_of_rdpmc;
    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = (uint16_t)(value >> 32) | 0x5a5a0000;
    registers[REG_RIP] += 2;
    traps++;
}

static void print_traps(void)
{
    printf("rdpmc %ld\n", traps);
}

/* The handler has a stack of its own, whose pages have all been touched. */
static void offer_rdpmc(struct perf_event_mmap_page *page, struct event *event, int fd)
{
    static char stack[1 << 16];
    if (!stack[0])
        atexit(print_traps);
    memset(stack, 1, sizeof stack);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(
        SIGSEGV,
        &(struct sigaction){.sa_sigaction = answer_rdpmc, .sa_flags = SA_SIGINFO | SA_ONSTACK},
        NULL);
    const char *answers = getenv("PMU_RDPMC");
    error_of_rdpmc = answers && strcmp(answers, "wrong") == 0 ? 77777 : 0;
    event->fd = fd;
    *page = (struct perf_event_mmap_page){
        .index = (uint32_t)(event - events) + 1, .offset = OFFSET, .pmc_width = 48};
    page->cap_user_rdpmc = 1;
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    struct event *event = fd < 0 ? NULL : event_at(fd);
    if (event && getenv("PMU_NO_PAGES")) {
        errno = EPERM;
        return MAP_FAILED;
    }
    if (!event || !event->is_hardware || !getenv("PMU_RDPMC"))
        return (void *)real_syscall(
            SYS_mmap, (long[6]){(long)address, (long)size, protection, flags, fd, offset});
    void *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(page, size, MADV_DONTFORK);
    offer_rdpmc(page, event, fd);
    return page;
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));
#endif

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
