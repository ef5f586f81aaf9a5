#include "analysis/tape.h"

#include "common/support.h"

#include <stdlib.h>

enum {
    SLOTS_LEAST = 64,
    SLOTS_MOST = 4096,
    SLOTS_FOR_A_READER = 4
};

void tape_make_room(struct tape *tape, size_t record_size)
{
    if (!tape->tail) {
        size_t slots = SLOTS_LEAST;
        while (slots < SLOTS_FOR_A_READER * tape->readers && slots < SLOTS_MOST)
            slots *= 2;
        tape->tail = must_have(malloc(TAPE_TAIL * record_size));
        tape->cache = must_have(malloc(slots * TAPE_BLOCK * record_size));
        tape->cached = allocate(slots, sizeof *tape->cached);
        tape->last_slot = slots - 1;
    }
    scratch_append(&tape->file, tape->tail, (tape->count - tape->written) * record_size);
    tape->written = tape->count;
}

void tape_fetch(struct tape *tape, uint64_t block, size_t record_size)
{
    size_t size = TAPE_BLOCK * record_size;
    scratch_read(&tape->file, tape->cache + (block & tape->last_slot) * size, size, block * size);
    tape->cached[block & tape->last_slot] = block + 1;
}

void tape_release(struct tape *tape)
{
    scratch_close(&tape->file);
    free(tape->tail);
    free(tape->cache);
    free(tape->cached);
    *tape = (struct tape){0};
}
