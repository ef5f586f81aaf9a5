/* Reads a hardware counter without a system call, through the event's control page. The protocol
 * is described in linux/perf_event.h. */
#ifndef PAPITRACE_COUNTERS_RDPMC_H
#define PAPITRACE_COUNTERS_RDPMC_H

#include "base/compiler.h"

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#define HAVE_RDPMC 1
static ALWAYS_INLINE uint64_t rdpmc_instruction(uint32_t counter)
{
    uint32_t low;
    uint32_t high;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(counter) : "memory");
    return (uint64_t)high << 32 | low;
}
#elif defined(__aarch64__)
#define HAVE_RDPMC 1
/* Each counter is a system register, and an instruction can name only a constant one. */
static inline uint64_t rdpmc_instruction(uint32_t counter)
{
    uint64_t value = 0;
#define READ_REGISTER(number, name)                                                                \
    case number:                                                                                   \
        __asm__ volatile("mrs %0, " name : "=r"(value) : : "memory");                              \
        break;
#define READ_COUNTER(number) READ_REGISTER(number, "pmevcntr" #number "_el0")
#define READ_TEN(tens)                                                                             \
    READ_COUNTER(tens##0)                                                                          \
    READ_COUNTER(tens##1)                                                                          \
    READ_COUNTER(tens##2)                                                                          \
    READ_COUNTER(tens##3)                                                                          \
    READ_COUNTER(tens##4)                                                                          \
    READ_COUNTER(tens##5)                                                                          \
    READ_COUNTER(tens##6) READ_COUNTER(tens##7) READ_COUNTER(tens##8) READ_COUNTER(tens##9)
    // clang-format off
    switch (counter) {
    READ_TEN() READ_TEN(1) READ_TEN(2) READ_COUNTER(30)
    READ_REGISTER(31, "pmccntr_el0")
    READ_REGISTER(32, "s3_3_c9_c4_0") /* PMICNTR_EL0, which older assemblers do not know */
    default: break;
    }
    // clang-format on
    return value;
}
#else
#define HAVE_RDPMC 0
static inline uint64_t rdpmc_instruction(uint32_t counter)
{
    return counter;
}
#endif

/* False if the event is not on the hardware now. `time_off` is for how long it ever was not. */
static ALWAYS_INLINE bool rdpmc_read(const volatile struct perf_event_mmap_page *page,
                                     uint64_t *count, uint64_t *time_off)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index;
        if (unlikely(!page->cap_user_rdpmc || index == 0))
            return false;
        unsigned unused_bits = (64U - page->pmc_width) & 63U;
        *time_off = page->time_enabled - page->time_running;
        int64_t raw = (int64_t)(rdpmc_instruction(index - 1) << unused_bits) >> unused_bits;
        *count = (uint64_t)page->offset + (uint64_t)raw;
        atomic_signal_fence(memory_order_seq_cst);
    } while (unlikely(page->lock != sequence));
    return true;
}

#endif
