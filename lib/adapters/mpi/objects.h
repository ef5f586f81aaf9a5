/* What communicators, windows and files have in common: a table from handles to our objects, and a
 * key on which all members agree without talking. */
#ifndef PAPITRACE_ADAPTERS_MPI_OBJECTS_H
#define PAPITRACE_ADAPTERS_MPI_OBJECTS_H

#include "adapters/mpi/call.h"
#include "base/map.h"

#include <pthread.h>

/* Guards every table of this adapter, but only under MPI_THREAD_MULTIPLE. It is never held across
 * a call into MPI, and comes before every lock of host/guard.h. */
extern HIDDEN pthread_mutex_t tables_mutex;

static inline void tables_lock(void)
{
    if (unlikely(mpi.threaded))
        pthread_mutex_lock(&tables_mutex);
}

static inline void tables_unlock(void)
{
    if (unlikely(mpi.threaded))
        pthread_mutex_unlock(&tables_mutex);
}

struct object_table {
    struct map objects;
    uint32_t next_id;
};

static inline void *object_find(const struct object_table *table, uint64_t handle)
{
    tables_lock();
    void *object = (void *)(uintptr_t)map_get(&table->objects, handle);
    tables_unlock();
    return object;
}

/* A zeroed object for the handle, and its id in the journal. NULL if memory has run out. */
void *object_add(struct object_table *table, uint64_t handle, size_t size, uint32_t *id);

/* Looks the object up before its handle is freed, since another thread may at once reuse that. */
void object_remember(struct call *call, const struct object_table *table, uint64_t handle);
void object_release(const struct call *call, struct object_table *table);

/* Drops whatever a handle stood for, when it now stands for something that we do not follow. */
void object_forget(struct object_table *table, uint64_t handle);

/* Tells apart the objects with the same `origin` by the order in which they are made. Every member
 * of an object took part in making the earlier ones, so all get the same key. */
uint64_t object_key(uint64_t origin);

#endif
