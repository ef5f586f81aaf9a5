/* An array of any length in bounded memory. Records are only appended, and are quickest to read
 * near one that was just read. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TAPE_H
#define PAPITRACE_TOOLS_ANALYSIS_TAPE_H

#include "analysis/scratch.h"
#include "base/compiler.h"

enum {
    TAPE_BLOCK = 256, /* records */
    TAPE_TAIL = 64 * TAPE_BLOCK
};

struct tape {
    size_t readers; /* how many places will be read side by side; it may stay 0 */
    uint64_t count, written;
    struct scratch file;
    char *tail; /* the records from `written` on */
    char *cache;
    uint64_t *cached; /* each slot's block plus one */
    size_t last_slot; /* one less than a power of two */
};

void tape_make_room(struct tape *tape, size_t record_size);
void tape_fetch(struct tape *tape, uint64_t block, size_t record_size);
void tape_release(struct tape *tape);

static inline void *tape_add(struct tape *tape, size_t record_size)
{
    if (unlikely(tape->count % TAPE_TAIL == 0))
        tape_make_room(tape, record_size);
    return tape->tail + (tape->count++ - tape->written) * record_size;
}

static inline const void *tape_find(struct tape *tape, uint64_t index, size_t record_size)
{
    if (index >= tape->written)
        return tape->tail + (index - tape->written) * record_size;
    uint64_t block = index / TAPE_BLOCK;
    if (unlikely(tape->cached[block & tape->last_slot] != block + 1))
        tape_fetch(tape, block, record_size);
    return tape->cache +
           ((block & tape->last_slot) * TAPE_BLOCK + index % TAPE_BLOCK) * record_size;
}

/* The record that TAPE_AT gives lasts only until the next use of the tape. */
#define TAPE_ADD(tape, type) (*(type *)tape_add(tape, sizeof(type)))
#define TAPE_AT(tape, type, index) (*(const type *)tape_find(tape, index, sizeof(type)))

#endif
