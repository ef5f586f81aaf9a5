#include "base/hash.h"

#include <string.h>

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t hash_bytes(const void *data, size_t size)
{
    const uint8_t *bytes = data;
    uint64_t state = hash_mix(1, size);

    /* Four independent lanes hide the multiplier's latency when a whole block is summed. */
    uint64_t lanes[4] = {1, 2, 3, 4};
    for (; size >= 32; bytes += 32, size -= 32) {
        lanes[0] = hash_mix(lanes[0], word_at(bytes));
        lanes[1] = hash_mix(lanes[1], word_at(bytes + 8));
        lanes[2] = hash_mix(lanes[2], word_at(bytes + 16));
        lanes[3] = hash_mix(lanes[3], word_at(bytes + 24));
    }
    for (size_t lane = 0; lane < 4; lane++)
        state = hash_mix(state, lanes[lane]);
    for (size_t i = 0; i < size; i++)
        state = hash_mix(state, bytes[i]);
    return state;
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}
