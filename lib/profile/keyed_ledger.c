#include "profile/keyed_ledger.h"

struct keyed_ledger keyed_ledger_of(size_t width, size_t key_size, uint64_t (*hash)(const void *))
{
    return (struct keyed_ledger){key_size, hash, .keys.paged = true, .ledger = ledger_of(width, 0)};
}

bool keyed_ledger_is_full_for(const struct keyed_ledger *table, const void *key, size_t limit)
{
    return table->accounts.count >= limit && !map_get(&table->accounts, table->hash(key));
}

/* The account plus one, or 0 when memory has run out. */
static uint64_t open_account(struct keyed_ledger *table, const void *key)
{
    uint64_t hash = table->hash(key);
    uint64_t known = map_get(&table->accounts, hash);
    if (known)
        return known;
    buffer_append(&table->keys, key, table->key_size);
    size_t count = keyed_ledger_count(table);
    return !table->keys.failed && map_put(&table->accounts, hash, count) ? count : 0;
}

uint64_t *keyed_ledger_row(struct keyed_ledger *table, const void *key, size_t layer)
{
    uint64_t account = open_account(table, key);
    return account ? ledger_row(&table->ledger, (uint32_t)account - 1, layer) : NULL;
}

void keyed_ledger_save(const struct keyed_ledger *table, size_t top_layer, struct buffer *out)
{
    buffer_put_bytes(out, table->keys.data, table->keys.size);
    ledger_save(&table->ledger, top_layer, out);
}

bool keyed_ledger_restore(struct keyed_ledger *table, size_t top_layer, struct cursor *in)
{
    for (struct cursor keys = cursor_bytes(in); cursor_left(&keys) >= table->key_size;
         keys.next += table->key_size)
        if (!open_account(table, keys.next))
            return false;
    return ledger_restore(&table->ledger, top_layer, keyed_ledger_count(table), in);
}

void keyed_ledger_release(struct keyed_ledger *table)
{
    buffer_release(&table->keys);
    map_release(&table->accounts);
    ledger_release(&table->ledger);
}
