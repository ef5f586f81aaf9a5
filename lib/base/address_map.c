#include "base/address_map.h"

#include "base/pages.h"

enum {
    FIRST_CAPACITY = 1024
};

static void store(struct address_table *table, uintptr_t address, uint64_t value)
{
    size_t i = address_table_home(table, address);
    while (table->slots[i].address && table->slots[i].address != address)
        i = (i + 1) & table->mask;
    table->count += !table->slots[i].address;
    table->slots[i].address = address;
    table->slots[i].value = value;
}

/* The old table stays, as a reader may be in it. All old ones together are smaller than the new. */
static struct address_table *grow(struct address_map *map)
{
    const struct address_table *old = map->table;
    size_t capacity = old ? (old->mask + 1) * 2 : FIRST_CAPACITY;
    struct address_table *grown = pages_allocate(sizeof *grown + capacity * sizeof grown->slots[0]);
    if (!grown)
        return NULL;
    grown->mask = capacity - 1;
    for (size_t i = 0; old && i <= old->mask; i++)
        if (old->slots[i].value)
            store(grown, old->slots[i].address, old->slots[i].value);
    map->table = grown;
    return grown;
}

bool address_map_put(struct address_map *map, uintptr_t address, uint64_t value)
{
    struct address_table *table = map->table;
    if (!table || table->count > table->mask / 2)
        table = grow(map);
    if (table && address)
        store(table, address, value);
    return table != NULL;
}

void address_map_forget(struct address_map *map, uintptr_t start, uintptr_t end)
{
    struct address_table *table = map->table;
    for (size_t i = 0; table && i <= table->mask; i++)
        if (table->slots[i].address - start < end - start)
            table->slots[i].value = 0;
}
