/* Reads a hardware counter without a system call, through the event's control page. The protocol
 * is described in linux/perf_event.h. */
#ifndef PAPITRACE_COUNTERS_RDPMC_H
#define PAPITRACE_COUNTERS_RDPMC_H

#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
#define HAVE_RDPMC 1
static inline uint64_t rdpmc_instruction(uint32_t index)
{
    return __builtin_ia32_rdpmc((int)index);
}
#else
#define HAVE_RDPMC 0
static inline uint64_t rdpmc_instruction(uint32_t index)
{
    (void)index;
    return 0;
}
#endif

/* False if the event is not on the hardware, or ever had to share it: then only read will do. */
static inline bool rdpmc_read(const volatile struct perf_event_mmap_page *page,
                              uint64_t (*read_hardware)(uint32_t index), uint64_t *value)
{
    uint32_t sequence;
    do {
        sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        uint32_t index = page->index;
        unsigned width = page->pmc_width;
        if (!page->cap_user_rdpmc || index == 0 || width == 0 || width > 64 ||
            page->time_enabled != page->time_running)
            return false;
        uint64_t offset = (uint64_t)page->offset;
        uint64_t sign = UINT64_C(1) << (width - 1);
        uint64_t raw = read_hardware(index - 1) & (sign | (sign - 1));
        *value = offset + ((raw ^ sign) - sign);
        atomic_signal_fence(memory_order_seq_cst);
    } while (page->lock != sequence);
    return true;
}

#endif
