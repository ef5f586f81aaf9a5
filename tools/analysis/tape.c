#include "analysis/tape.h"

#include "common/support.h"

#include <stdlib.h>

void tape_make_room(struct tape *tape, size_t record_size)
{
    if (!tape->tail)
        tape->tail = must_have(malloc(TAPE_TAIL * record_size));
    scratch_append(&tape->file, tape->tail, (tape->count - tape->written) * record_size);
    tape->written = tape->count;
}

void tape_fetch(struct tape *tape, uint64_t block, size_t record_size)
{
    size_t size = TAPE_BLOCK * record_size;
    if (!tape->cache)
        tape->cache = allocate(TAPE_CACHED_BLOCKS, size);
    scratch_read(&tape->file, tape->cache + block % TAPE_CACHED_BLOCKS * size, size, block * size);
    tape->cached[block % TAPE_CACHED_BLOCKS] = block + 1;
}

void tape_release(struct tape *tape)
{
    scratch_close(&tape->file);
    free(tape->tail);
    free(tape->cache);
    *tape = (struct tape){0};
}
