/* The clock that stamps events: the CPU's own counter where it can be trusted. */
#ifndef PAPITRACE_BASE_CLOCK_H
#define PAPITRACE_BASE_CLOCK_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define NS_PER_SECOND UINT64_C(1000000000)

/* One instant on three clocks. */
struct clock_point {
    uint64_t tick;
    uint64_t monotonic_ns;
    uint64_t real_ns;
};

extern INNER_DATA bool clock_uses_cpu_counter;

/* 0 if that clock cannot be read. */
uint64_t clock_read_ns(clockid_t clock);
uint64_t clock_monotonic_ns(void);

/* Only while clock_uses_cpu_counter. */
static ALWAYS_INLINE uint64_t clock_cpu_counter(void)
{
    uint64_t tick = 0;
#if defined(__x86_64__)
    tick = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(tick));
#endif
    return tick;
}

static ALWAYS_INLINE uint64_t clock_tick(void)
{
    return likely(clock_uses_cpu_counter) ? clock_cpu_counter() : clock_monotonic_ns();
}

/* A tick that the CPU does not read ahead of earlier instructions. */
static inline uint64_t clock_tick_ordered(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
#elif defined(__aarch64__)
    __asm__ volatile("isb" ::: "memory");
#endif
    return clock_tick();
}

void clock_choose(bool force_monotonic);
const char *clock_name(void);
struct clock_point clock_take_point(void);

/* Its `monotonic_ns` is free of NTP's corrections, as the kernel's accounts of CPU time are. */
struct clock_point clock_take_raw_point(void);

/* A name that is equal in exactly those processes whose ticks can be compared directly. */
enum {
    CLOCK_DOMAIN_MAX = 256
};
void clock_domain(char out[CLOCK_DOMAIN_MAX]);

#endif
