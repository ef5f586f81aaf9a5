#include "base/clock.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/process.h"
#include "base/text.h"

#include <string.h>
#include <time.h>

#if defined(__aarch64__)
#define CPU_CLOCK_SOURCE "arch_sys_counter"
#else
#define CPU_CLOCK_SOURCE "tsc"
#endif

bool clock_uses_cpu_counter;
EXPORT_INNER_DATA(clock_uses_cpu_counter);

uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        return 0;
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

uint64_t clock_monotonic_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* The kernel withdraws the counter from this list when it drifts or differs between cores. */
static bool kernel_trusts_cpu_counter(void)
{
    char sources[256];
    file_read_text("/sys/devices/system/clocksource/clocksource0/available_clocksource", sources,
                   sizeof sources);
    char *rest = NULL;
    for (char *source = strtok_r(sources, " ", &rest); source; source = strtok_r(NULL, " ", &rest))
        if (strcmp(source, CPU_CLOCK_SOURCE) == 0)
            return true;
    return false;
}

void clock_choose(bool force_monotonic)
{
    clock_uses_cpu_counter = !force_monotonic && kernel_trusts_cpu_counter();
}

const char *clock_name(void)
{
    return clock_uses_cpu_counter ? CPU_CLOCK_SOURCE : "monotonic";
}

/* Keeps the tightest of several tries, since any one may be interrupted. */
static struct clock_point take_point_of(clockid_t clock)
{
    struct clock_point best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int attempt = 0; attempt < 5; attempt++) {
        uint64_t before = clock_tick_ordered();
        uint64_t ns = clock_read_ns(clock);
        uint64_t width = clock_tick_ordered() - before;
        if (width < best_width) {
            best_width = width;
            best.tick =
                !clock_uses_cpu_counter && clock == CLOCK_MONOTONIC ? ns : before + width / 2;
            best.monotonic_ns = ns;
            best.real_ns = clock_read_ns(CLOCK_REALTIME);
        }
    }
    return best;
}

struct clock_point clock_take_point(void)
{
    return take_point_of(CLOCK_MONOTONIC);
}

struct clock_point clock_take_raw_point(void)
{
    return take_point_of(CLOCK_MONOTONIC_RAW);
}

void clock_domain(char out[CLOCK_DOMAIN_MAX])
{
    char boot[64];
    char shifts[128];
    file_read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    file_read_text("/proc/self/timens_offsets", shifts, sizeof shifts);
    text_format(out, CLOCK_DOMAIN_MAX, "%s %s %s %llx", process_host(), boot, clock_name(),
                (unsigned long long)hash_text(shifts));
}
