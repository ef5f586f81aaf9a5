#include "adapters/openmp/locks.h"

#include "adapters/openmp/frames.h"
#include "base/address_map.h"
#include "host/guard.h"
#include "job/notice.h"
#include "record/adapter.h"

/* A program may have a lock for each cell of its mesh, and our memory must not grow with that. */
enum {
    LOCK_ID_MAX = 1 << 16
};

static const struct {
    enum construct whole; /* the wait, and for a construct also its block */
    enum construct block;
} mutex_kinds[] = {[OMPT_MUTEX_LOCK] = {CONSTRUCT_LOCK, CONSTRUCT_NONE},
                   [OMPT_MUTEX_TEST_LOCK] = {CONSTRUCT_TEST_LOCK, CONSTRUCT_NONE},
                   [OMPT_MUTEX_NEST_LOCK] = {CONSTRUCT_NEST_LOCK, CONSTRUCT_NONE},
                   [OMPT_MUTEX_TEST_NEST_LOCK] = {CONSTRUCT_TEST_NEST_LOCK, CONSTRUCT_NONE},
                   [OMPT_MUTEX_CRITICAL] = {CONSTRUCT_CRITICAL, CONSTRUCT_CRITICAL_BLOCK},
                   [OMPT_MUTEX_ATOMIC] = {CONSTRUCT_ATOMIC, CONSTRUCT_NONE},
                   [OMPT_MUTEX_ORDERED] = {CONSTRUCT_ORDERED, CONSTRUCT_ORDERED_BLOCK}};

static struct address_map ids;
static _Atomic uint32_t id_count;
static _Atomic uint32_t acquisitions[LOCK_ID_MAX + 1];

static bool is_known(enum ompt_mutex kind)
{
    return kind >= OMPT_MUTEX_LOCK && kind < COUNT_OF(mutex_kinds);
}

static bool is_construct(enum ompt_mutex kind)
{
    return kind >= OMPT_MUTEX_CRITICAL;
}

/* 0 once there are too many. */
static uint32_t id_of(uint64_t lock)
{
    uint32_t id = (uint32_t)address_map_get(&ids, lock);
    if (likely(id) || id_count == LOCK_ID_MAX)
        return id;
    GUARD(LOCK_OPENMP);
    if (id_count < LOCK_ID_MAX && address_map_put(&ids, lock, id_count + 1))
        id = ++id_count;
    return id;
}

static NOINLINE void report_untracked(void)
{
    if (adapter_note_incomplete(INCOMPLETE_LOCKS))
        remark(
            "some OpenMP locks appear only as regions, without acquire and release records: those "
            "beyond %d in a process, or beyond %d held by one thread",
            LOCK_ID_MAX, HELD_LOCKS_MAX);
}

static void write_acquisition(struct openmp_thread *thread, uint64_t lock)
{
    struct track *track = track_hold();
    if (!track)
        return;
    if (track_can_write(track)) {
        uint32_t id = thread->lock_count < HELD_LOCKS_MAX ? id_of(lock) : 0;
        if (id) {
            struct held_lock held = {lock, id - 1, acquisitions[id]++};
            thread->locks[thread->lock_count++] = held;
            TRACK_WRITE(track, RECORD_ACQUIRE, clock_tick(), lock, .id = held.id,
                        .order = held.order);
        } else {
            report_untracked();
        }
    }
    track_release(track);
}

/* The lock is free by now and may have been taken again, so the thread has kept its own order. */
static void write_release(struct openmp_thread *thread, uint64_t lock)
{
    size_t i = thread->lock_count;
    while (i > 0 && thread->locks[i - 1].address != lock)
        i--;
    if (i == 0)
        return;
    struct held_lock held = thread->locks[i - 1];
    thread->locks[i - 1] = thread->locks[--thread->lock_count];
    struct track *track = track_hold();
    if (track) {
        TRACK_WRITE(track, RECORD_RELEASE, clock_tick(), lock, .id = held.id, .order = held.order);
        track_release(track);
    }
}

/* LLVM 14 announces omp_test_lock like omp_set_lock, and says nothing if it fails. So the region of
 * a lock routine is written only once the lock has been taken. */
void on_mutex_acquire(enum ompt_mutex kind, unsigned hint, unsigned implementation, uint64_t lock,
                      const void *address)
{
    (void)hint, (void)implementation, (void)lock;
    struct openmp_thread *thread = is_known(kind) ? frames_thread() : NULL;
    if (thread && is_construct(kind))
        frames_begin(thread, mutex_kinds[kind].whole, frames_place(thread, address));
    else if (thread)
        thread->lock_wanted_at = clock_tick();
}

void on_mutex_acquired(enum ompt_mutex kind, uint64_t lock, const void *address)
{
    struct openmp_thread *thread = is_known(kind) ? frames_thread() : NULL;
    if (!thread)
        return;
    if (is_construct(kind)) {
        const struct frame *whole =
            frames_find(thread, SET_OF(mutex_kinds[kind].whole), UINT32_MAX);
        if (kind == OMPT_MUTEX_CRITICAL)
            write_acquisition(thread, lock);
        if (whole && mutex_kinds[kind].block != CONSTRUCT_NONE)
            frames_begin(thread, mutex_kinds[kind].block, whole->place);
        return;
    }
    struct frame *call =
        frames_push(thread, mutex_kinds[kind].whole, frames_place(thread, address));
    if (call && (call->region = place_region(call->place, call->construct)))
        adapter_enter_at(call->region, thread->lock_wanted_at);
    write_acquisition(thread, lock);
    frames_end_through(thread, call, 0);
}

void on_mutex_released(enum ompt_mutex kind, uint64_t lock, const void *address)
{
    (void)address;
    struct openmp_thread *thread = this_openmp_thread;
    if (!thread || !is_known(kind))
        return;
    frames_end_in_task(thread, SET_OF(mutex_kinds[kind].block));
    write_release(thread, lock);
    if (is_construct(kind))
        frames_end_in_task(thread, SET_OF(mutex_kinds[kind].whole));
}
