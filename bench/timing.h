#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stdint.h>
#include <time.h>

#define UNTRACED __attribute__((no_instrument_function))

UNTRACED static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* The cheapest clock that the machine has. */
UNTRACED static inline uint64_t read_clock(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t tick;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(tick));
    return tick;
#else
    return (uint64_t)now_ns();
#endif
}

UNTRACED static inline void clock_reads(long count)
{
    volatile uint64_t sink;
    for (long i = 0; i < count; i++) {
        sink = read_clock();
        sink = read_clock();
    }
    (void)sink;
}

#endif
