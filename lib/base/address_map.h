/* A hash map from addresses to non-zero values, which any thread may read without a lock.
 * Its owner must let only one thread change it at a time. */
#ifndef PAPITRACE_BASE_ADDRESS_MAP_H
#define PAPITRACE_BASE_ADDRESS_MAP_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct address_table {
    size_t mask;
    size_t count;
    struct address_slot {
        _Atomic uintptr_t address; /* 0 in a free slot */
        _Atomic uint64_t value;
    } slots[];
};

struct address_map {
    _Atomic(struct address_table *) table;
};

static ALWAYS_INLINE size_t address_table_home(const struct address_table *table, uintptr_t address)
{
    return (address * UINT64_C(0x9e3779b97f4a7c15) >> 32) & table->mask;
}

/* The address's value, or 0. */
static ALWAYS_INLINE uint64_t address_map_get(const struct address_map *map, uintptr_t address)
{
    const struct address_table *table = atomic_load_explicit(&map->table, memory_order_acquire);
    if (unlikely(!table))
        return 0;
    for (size_t i = address_table_home(table, address);; i = (i + 1) & table->mask) {
        uintptr_t filed = atomic_load_explicit(&table->slots[i].address, memory_order_relaxed);
        if (likely(filed == address))
            return atomic_load_explicit(&table->slots[i].value, memory_order_acquire);
        if (!filed)
            return 0;
    }
}

/* False when memory has run out. */
bool address_map_put(struct address_map *map, uintptr_t address, uint64_t value);
void address_map_forget(struct address_map *map, uintptr_t start, uintptr_t end);

#endif
