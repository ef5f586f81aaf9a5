/* A hash map from 64-bit keys to non-zero 64-bit values. It takes no lock and avoids malloc. */
#ifndef PAPITRACE_BASE_MAP_H
#define PAPITRACE_BASE_MAP_H

#include "base/hash.h"

#include <stdbool.h>

struct map_slot {
    uint64_t key;
    uint64_t value; /* 0 in a free slot */
};

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

static inline struct map_slot *map_slot_for(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t index = hash_mix(0, key) & mask;
    while (map->slots[index].value && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

/* The key's value, or 0. */
static inline uint64_t map_get(const struct map *map, uint64_t key)
{
    return map->slots ? map_slot_for(map, key)->value : 0;
}

/* False when memory has run out. Replacing a value never fails. */
bool map_put(struct map *map, uint64_t key, uint64_t value);
void map_remove(struct map *map, uint64_t key);
void map_release(struct map *map);

#endif
