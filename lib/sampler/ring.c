#include "sampler/ring.h"

#include "base/compiler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#if defined(__x86_64__)
#define REGISTER_MASK 0xff01ff
#elif defined(__aarch64__)
#define REGISTER_MASK 0x1ffffffff
#else
#define REGISTER_MASK 0
#endif

/* The kernel gives registers in its own order, which on x86 is not that of DWARF. */
static size_t dwarf_number(size_t place)
{
#if defined(__x86_64__)
    static const uint8_t numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
    return numbers[place];
#else
    return place;
#endif
}

/* The mapping keeps the event alive, so the descriptor is closed at once. A mapping that can be
 * written makes the kernel wait for the reader, and not overwrite. */
int ring_open(struct ring *ring, pid_t thread, uint64_t period_ns, size_t data_size)
{
    struct perf_event_attr attributes = {.size = sizeof attributes,
                                         .type = PERF_TYPE_SOFTWARE,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = period_ns,
                                         .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER |
                                                        PERF_SAMPLE_STACK_USER,
                                         .sample_regs_user = REGISTER_MASK,
                                         .sample_stack_user = STACK_COPY_SIZE,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1,
                                         .use_clockid = 1,
                                         .clockid = CLOCK_MONOTONIC,
                                         .watermark = 1,
                                         .wakeup_watermark = UINT32_MAX};
    if (attributes.sample_regs_user == 0)
        return ENOEXEC;
    int fd = (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = page + MAX_OF(data_size, page);
    void *control = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    if (control == MAP_FAILED)
        return ENOMEM;
    *ring = (struct ring){control, size};
    return 0;
}

void ring_close(struct ring *ring)
{
    if (ring->control)
        munmap(ring->control, ring->size);
    *ring = (struct ring){0};
}

static uint64_t unread_bytes(const struct ring *ring)
{
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE) - ring->control->data_tail;
}

bool ring_is_full(const struct ring *ring)
{
    return unread_bytes(ring) + SAMPLE_SIZE_MAX > ring->control->data_size;
}

/* Copies from so far behind the tail, and around the ring's end. */
static void copy_out(const struct ring *ring, size_t offset, void *out, size_t size)
{
    const uint8_t *data = (const uint8_t *)ring->control + ring->control->data_offset;
    size_t start = (ring->control->data_tail + offset) % ring->control->data_size;
    size_t first = MIN_OF(size, (size_t)ring->control->data_size - start);
    memcpy(out, data + start, first);
    memcpy((uint8_t *)out + first, data, size - first);
}

struct sample_start {
    struct perf_event_header header;
    uint64_t time, abi, registers[REGISTER_COUNT], room;
};

static bool is_sample(struct perf_event_header header)
{
    return header.type == PERF_RECORD_SAMPLE && header.size > sizeof(struct sample_start);
}

size_t ring_peek(const struct ring *ring, uint64_t times[], size_t most)
{
    size_t count = 0;
    struct perf_event_header header;
    for (size_t offset = 0; count < most && offset < unread_bytes(ring); offset += header.size) {
        copy_out(ring, offset, &header, sizeof header);
        if (is_sample(header))
            copy_out(ring, offset + sizeof header, &times[count++], sizeof times[0]);
    }
    return count;
}

/* The stack's room is followed by how much of it is filled. */
static void read_sample(const struct ring *ring, size_t size, struct sample *sample)
{
    static uint8_t stack[STACK_COPY_SIZE];
    struct sample_start start;
    uint64_t filled;
    copy_out(ring, 0, &start, sizeof start);
    copy_out(ring, size - sizeof filled, &filled, sizeof filled);
    filled = MIN_OF(filled, MIN_OF(start.room, (uint64_t)sizeof stack));
    copy_out(ring, sizeof start, stack, filled);
    sample->stack = cursor_over(stack, filled);
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        sample->registers[dwarf_number(i)] = start.registers[i];
}

bool ring_next(struct ring *ring, struct sample *sample, uint64_t *lost)
{
    bool found = false;
    while (!found && unread_bytes(ring) > 0) {
        struct {
            struct perf_event_header header;
            uint64_t id, lost;
        } start;
        copy_out(ring, 0, &start, sizeof start);
        if (start.header.type == PERF_RECORD_LOST)
            *lost += start.lost;
        found = is_sample(start.header);
        if (found)
            read_sample(ring, start.header.size, sample);
        __atomic_store_n(&ring->control->data_tail, ring->control->data_tail + start.header.size,
                         __ATOMIC_RELEASE);
    }
    return found;
}
