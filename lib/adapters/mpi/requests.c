#include "adapters/mpi/requests.h"

#include "adapters/mpi/objects.h"
#include "base/buffer.h"

/* The requests of one handle form a ring, oldest first. Slot 0 is unused, so 0 means none. */
struct slot {
    struct request request;
    uint64_t serial;
    uint32_t next, previous;
};

static struct buffer slots = {.paged = true};
static uint32_t first_free;
static struct map oldest_by_key;
static _Atomic uint64_t last_id;

uint64_t request_new_id(void)
{
    if (unlikely(mpi.threaded))
        return atomic_fetch_add(&last_id, 1) + 1;
    uint64_t number = atomic_load_explicit(&last_id, memory_order_relaxed) + 1;
    atomic_store_explicit(&last_id, number, memory_order_relaxed);
    return number;
}

uint64_t requests_newest(void)
{
    return atomic_load_explicit(&last_id, memory_order_relaxed);
}

static struct slot *slot_at(uint64_t index)
{
    return &BUFFER_ITEMS(&slots, struct slot)[index];
}

static uint32_t allocate_slot(void)
{
    uint32_t index = first_free;
    if (index) {
        first_free = slot_at(index)->next;
        return index;
    }
    slots.failed = false;
    if (!buffer_extend(&slots, (slots.size ? 1 : 2) * sizeof(struct slot)))
        return 0;
    return (uint32_t)BUFFER_COUNT(&slots, struct slot) - 1;
}

static void free_slot(uint32_t index)
{
    slot_at(index)->next = first_free;
    first_free = index;
}

static bool link_slot(uint64_t key, uint32_t index)
{
    struct slot *slot = slot_at(index);
    uint32_t oldest = (uint32_t)map_get(&oldest_by_key, key);
    if (!oldest) {
        slot->next = slot->previous = index;
        return map_put(&oldest_by_key, key, index);
    }
    slot->next = oldest;
    slot->previous = slot_at(oldest)->previous;
    slot_at(slot->previous)->next = slot_at(oldest)->previous = index;
    return true;
}

void request_add(uint64_t key, const struct request *request)
{
    tables_lock();
    uint32_t index = allocate_slot();
    if (index) {
        slot_at(index)->request = *request;
        slot_at(index)->serial = mpi.threaded ? request_new_id() : 0;
    }
    bool added = index && link_slot(key, index);
    if (index && !added)
        free_slot(index);
    tables_unlock();
    if (!added)
        call_note_out_of_memory();
}

static void unlink_slot(uint64_t key, uint32_t index, uint32_t oldest)
{
    struct slot *slot = slot_at(index);
    if (slot->next == index)
        map_remove(&oldest_by_key, key);
    else if (index == oldest)
        map_put(&oldest_by_key, key, slot->next);
    slot_at(slot->previous)->next = slot->next;
    slot_at(slot->next)->previous = slot->previous;
    free_slot(index);
}

/* Without threads, several requests mean a shared handle, and they end in order. With threads, an
 * older one may be another thread's that has just ended, so ours is the newest that we could see.
 */
static uint32_t choose(uint32_t oldest, uint64_t newest)
{
    if (likely(!mpi.threaded))
        return oldest;
    uint32_t index = slot_at(oldest)->previous;
    while (index != oldest && slot_at(index)->serial > newest)
        index = slot_at(index)->previous;
    return slot_at(index)->serial <= newest ? index : 0;
}

const struct request *request_peek(uint64_t key, uint64_t newest)
{
    uint32_t oldest = (uint32_t)map_get(&oldest_by_key, key);
    uint32_t index = oldest ? choose(oldest, newest) : 0;
    return index ? &slot_at(index)->request : NULL;
}

bool request_take(uint64_t key, uint64_t newest, enum request_action action,
                  struct request *request)
{
    tables_lock();
    uint32_t oldest = (uint32_t)map_get(&oldest_by_key, key);
    uint32_t index = oldest ? choose(oldest, newest) : 0;
    if (index) {
        struct request *stored = &slot_at(index)->request;
        *request = *stored;
        if (action == REQUEST_REMOVE || (action == REQUEST_COMPLETE && !stored->persistent)) {
            unlink_slot(key, index, oldest);
        } else if (action != REQUEST_LOOK) {
            stored->open = action == REQUEST_START;
        }
    }
    tables_unlock();
    return index != 0;
}
