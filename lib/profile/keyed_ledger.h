/* A ledger whose accounts are opened by keys of one size. Nothing here uses malloc. */
#ifndef PAPITRACE_PROFILE_KEYED_LEDGER_H
#define PAPITRACE_PROFILE_KEYED_LEDGER_H

#include "profile/ledger.h"

struct keyed_ledger {
    size_t key_size;
    uint64_t (*hash)(const void *key); /* the key may be unaligned */
    struct buffer keys;                /* by account */
    struct map accounts;
    struct ledger ledger;
};

struct keyed_ledger keyed_ledger_of(size_t width, size_t key_size, uint64_t (*hash)(const void *));

static inline size_t keyed_ledger_count(const struct keyed_ledger *table)
{
    return table->keys.size / table->key_size;
}

/* Whether this key would open an account beyond the limit. */
bool keyed_ledger_is_full_for(const struct keyed_ledger *table, const void *key, size_t limit);

/* NULL when memory has run out. */
uint64_t *keyed_ledger_row(struct keyed_ledger *table, const void *key, size_t layer);

void keyed_ledger_save(const struct keyed_ledger *table, size_t top_layer, struct buffer *out);
bool keyed_ledger_restore(struct keyed_ledger *table, size_t top_layer, struct cursor *in);
void keyed_ledger_release(struct keyed_ledger *table);

#endif
