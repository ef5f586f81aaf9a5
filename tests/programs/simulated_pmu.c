/* Gives the program a CPU with two hardware counters, on which every event counts page faults. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

static int hardware_in_group;

/* The sixth argument is read from the stack, whether or not the caller gave one. */
__attribute__((no_sanitize_address)) long syscall(long number, ...); // NOLINT(readability-*)

long syscall(long number, ...) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    va_list list;
    long given[6];
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        given[i] = va_arg(list, long);
    va_end(list);

    struct perf_event_attr attributes;
    if (number == SYS_perf_event_open) {
        attributes = *(struct perf_event_attr *)given[0];
        given[0] = (long)&attributes;
        if ((int)given[3] < 0)
            hardware_in_group = 0;
        if (attributes.type != PERF_TYPE_SOFTWARE && ++hardware_in_group > 2) {
            errno = EINVAL;
            return -1;
        }
        if (attributes.type != PERF_TYPE_SOFTWARE) {
            attributes.type = PERF_TYPE_SOFTWARE;
            attributes.config = PERF_COUNT_SW_PAGE_FAULTS;
        }
    }
    long (*real)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
