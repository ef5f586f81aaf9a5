/* Rows of numbers that only accumulate, one for each account. What is added under an open rewind
 * point goes into a layer of its own, which is later kept or thrown away. Nothing here uses malloc.
 */
#ifndef PAPITRACE_PROFILE_LEDGER_H
#define PAPITRACE_PROFILE_LEDGER_H

#include "base/buffer.h"
#include "base/compiler.h"
#include "base/map.h"

struct ledger {
    size_t width;
    size_t maxima;        /* this many leading columns keep the larger number, and the others add */
    size_t first_real;    /* the column for bit 0 of `reals` */
    uint64_t reals;       /* the columns that hold doubles */
    struct buffer rows;   /* of layer 0, by account */
    struct buffer layers; /* the others, kept for reuse once they are empty */
};

struct ledger ledger_of(size_t width, size_t maxima);

/* A row starts as zeros. NULL when memory has run out. */
uint64_t *ledger_row_slow(struct ledger *ledger, uint32_t account, size_t layer);

static ALWAYS_INLINE bool ledger_has_row(const struct ledger *ledger, uint32_t account)
{
    return account * ledger->width * sizeof(uint64_t) < ledger->rows.size;
}

static ALWAYS_INLINE uint64_t *ledger_row(struct ledger *ledger, uint32_t account, size_t layer)
{
    return likely(layer == 0 && ledger_has_row(ledger, account))
               ? BUFFER_ITEMS(&ledger->rows, uint64_t) + account * ledger->width
               : ledger_row_slow(ledger, account, layer);
}

/* Both empty a layer above 0. The first adds it to the one below, and fails if memory is short. */
bool ledger_keep(struct ledger *ledger, size_t layer);
void ledger_discard(struct ledger *ledger, size_t layer);

/* A row is written as the numbers that are not zero, each after the count of zeros before it. */
void ledger_put_row(struct buffer *out, const uint64_t *row, size_t width);
void ledger_take_row(struct cursor *in, uint64_t *row, size_t width);

/* These cover the layers from 0 to `top`. Restoring fails on an account that is out of range. */
void ledger_save(const struct ledger *ledger, size_t top, struct buffer *out);
bool ledger_restore(struct ledger *ledger, size_t top, size_t accounts, struct cursor *in);
void ledger_release(struct ledger *ledger);

static inline double real_of(uint64_t bits)
{
    double real;
    __builtin_memcpy(&real, &bits, sizeof real);
    return real;
}

static inline uint64_t bits_of(double real)
{
    uint64_t bits;
    __builtin_memcpy(&bits, &real, sizeof bits);
    return bits;
}

#endif
