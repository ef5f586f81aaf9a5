/* What a timeline changes in single records, so that none lacks its partner. */
#ifndef PAPITRACE_REPLAY_EDITS_H
#define PAPITRACE_REPLAY_EDITS_H

#include "base/map.h"

enum edit {
    EDIT_NONE,
    EDIT_UNPOST, /* a posted send becomes a plain one, as its request's end is left out */
    EDIT_DROP = 3
};

/* A record is named by its thread, and by the stream offset at which it ends. None is shorter than
 * four bytes, so one value of the map holds the edits of 128 bytes. */
static inline uint64_t edits_key(uint32_t thread, uint64_t offset)
{
    return hash_mix(hash_mix(1, thread), offset / 128);
}

static inline enum edit edits_get(const struct map *edits, uint32_t thread, uint64_t offset)
{
    return (enum edit)(map_get(edits, edits_key(thread, offset)) >> (offset % 128 / 4 * 2) & 3);
}

/* A drop wins over any other edit. False when memory has run out. */
static inline bool edits_add(struct map *edits, uint32_t thread, uint64_t offset, enum edit edit)
{
    uint64_t key = edits_key(thread, offset);
    return map_put(edits, key, map_get(edits, key) | (uint64_t)edit << (offset % 128 / 4 * 2));
}

#endif
