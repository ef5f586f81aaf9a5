/* The kernel's ring of samples of one thread. At each period of the thread's CPU time the kernel
 * copies its registers and the top of its stack there. That needs no signal and no descriptor. */
#ifndef PAPITRACE_SAMPLER_RING_H
#define PAPITRACE_SAMPLER_RING_H

#include "base/buffer.h"

#include <sys/types.h>

enum {
    STACK_COPY_SIZE = 16 * 1024,
    SAMPLE_SIZE_MAX = STACK_COPY_SIZE + 512,

/* These are numbers of registers in DWARF. */
#if defined(__aarch64__)
    REGISTER_SP = 31,
    REGISTER_PC = 32,
#else
    REGISTER_SP = 7,
    REGISTER_PC = 16,
#endif
    REGISTER_COUNT = REGISTER_PC + 1
};

struct sample {
    uint64_t registers[REGISTER_COUNT];
    struct cursor stack; /* from the stack pointer up */
};

struct ring {
    struct perf_event_mmap_page *control; /* NULL if it is not open */
    size_t size;                          /* with the control page */
};

/* `data_size` is a power of two. Returns 0 or an errno, which is ENOMEM if the ring's memory is
 * refused, and ENOEXEC on a CPU whose registers are not known here. */
int ring_open(struct ring *ring, pid_t thread, uint64_t period_ns, size_t data_size);
void ring_close(struct ring *ring);

/* True if the kernel may have had to drop samples. */
bool ring_is_full(const struct ring *ring);

/* Gives the monotonic times of the samples that are waiting, and returns how many. They stay. */
size_t ring_peek(const struct ring *ring, uint64_t times[], size_t most);

/* False if the ring is empty. The sample lasts until the next call on any ring. Samples that the
 * kernel says it has dropped are added to `lost`. */
bool ring_next(struct ring *ring, struct sample *sample, uint64_t *lost);

#endif
