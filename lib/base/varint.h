/* Unsigned LEB128 numbers, and the zigzag mapping that keeps small negative ones short. */
#ifndef PAPITRACE_BASE_VARINT_H
#define PAPITRACE_BASE_VARINT_H

#include <stdint.h>

enum {
    VARINT_MAX_BYTES = 10
};

static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    while (value >= 0x80) {
        *out++ = (uint8_t)(value | 0x80);
        value >>= 7;
    }
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t zigzag_encode(uint64_t difference)
{
    return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t zigzag_decode(uint64_t encoded)
{
    return (encoded >> 1) ^ (0 - (encoded & 1));
}

#endif
