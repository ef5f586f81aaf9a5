#include "base/map.h"

#include "base/pages.h"

enum {
    FIRST_CAPACITY = 256
};

static bool grow(struct map *map)
{
    struct map grown = {.capacity = map->slots ? map->capacity * 2 : FIRST_CAPACITY,
                        .count = map->count};
    grown.slots = pages_allocate(grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; map->slots && i < map->capacity; i++)
        if (map->slots[i].value)
            *map_slot_for(&grown, map->slots[i].key) = map->slots[i];
    map_release(map);
    *map = grown;
    return true;
}

bool map_put(struct map *map, uint64_t key, uint64_t value)
{
    if (!map_get(map, key)) {
        if (map->count >= map->capacity / 2 && !grow(map))
            return false;
        map->count++;
    }
    *map_slot_for(map, key) = (struct map_slot){key, value};
    return true;
}

void map_remove(struct map *map, uint64_t key)
{
    if (!map_get(map, key))
        return;
    size_t mask = map->capacity - 1;
    size_t hole = (size_t)(map_slot_for(map, key) - map->slots);

    /* Later entries of the run move back, so that lookups need no tombstones. */
    for (size_t next = (hole + 1) & mask; map->slots[next].value; next = (next + 1) & mask) {
        size_t home = hash_mix(0, map->slots[next].key) & mask;
        if (((next - home) & mask) >= ((next - hole) & mask)) {
            map->slots[hole] = map->slots[next];
            hole = next;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

void map_release(struct map *map)
{
    pages_release(map->slots, map->capacity * sizeof *map->slots);
    *map = (struct map){0};
}
