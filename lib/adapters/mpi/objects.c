#include "adapters/mpi/objects.h"

pthread_mutex_t tables_mutex = PTHREAD_MUTEX_INITIALIZER;

static struct map made_from_origin;

void *object_add(struct object_table *table, uint64_t handle, size_t size, uint32_t *id)
{
    void *object = calloc(1, size);
    tables_lock();
    bool added = object && map_put(&table->objects, handle, (uintptr_t)object);
    if (added)
        *id = table->next_id++;
    else
        map_remove(&table->objects, handle);
    tables_unlock();
    if (added)
        return object;
    free(object);
    call_note_out_of_memory();
    return NULL;
}

void object_remember(struct call *call, const struct object_table *table, uint64_t handle)
{
    call->handle = handle;
    call->object = object_find(table, handle);
}

void object_release(const struct call *call, struct object_table *table)
{
    tables_lock();
    if (map_get(&table->objects, call->handle) == (uintptr_t)call->object)
        map_remove(&table->objects, call->handle);
    tables_unlock();
    free(call->object);
}

void object_forget(struct object_table *table, uint64_t handle)
{
    tables_lock();
    map_remove(&table->objects, handle);
    tables_unlock();
}

uint64_t object_key(uint64_t origin)
{
    tables_lock();
    uint64_t ordinal = map_get(&made_from_origin, origin) + 1;
    bool counted = map_put(&made_from_origin, origin, ordinal);
    tables_unlock();
    if (!counted)
        call_note_out_of_memory();
    return hash_mix(hash_mix(0, origin), ordinal);
}
