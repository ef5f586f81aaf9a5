/* One 64-bit hash, for tables, keys and the journal's checksums. Its values are stored on disk. */
#ifndef PAPITRACE_BASE_HASH_H
#define PAPITRACE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_mix(uint64_t state, uint64_t word)
{
    uint64_t product = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return product ^ (product >> 32);
}

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_text(const char *text);

#endif
