#include "adapters/nvtx/ranges.h"

#include "adapters/nvtx/interface.h"
#include "host/guard.h"
#include "job/notice.h"
#include "papitrace_binding.h"
#include "record/adapter.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    STARTED_MAX = 4096,
    WAITING_NAMES_MAX = 256
};

#define ENDED_ELSEWHERE (UINT64_C(1) << 63)

struct range {
    uint64_t id; /* 0 if it was pushed */
    const char *domain;
    uint32_t region; /* 0 if it was not entered */
    int level;
};

static THREAD_LOCAL struct buffer open_ranges = {.paged = true};

/* A started range has the slot that its id picks. That holds the id, or ENDED_ELSEWHERE with the
 * tick of the end. Only the starting thread sets it back to 0. */
static _Atomic uint64_t started[STARTED_MAX];
static _Atomic uint64_t last_id;

/* The oldest are overwritten, since their threads may never call. */
static _Atomic(const char *) waiting_names[WAITING_NAMES_MAX];
static _Atomic uint32_t waiting_threads[WAITING_NAMES_MAX];
static _Atomic uint32_t names_left;

/* How often any thread has left word for another. */
static _Atomic uint32_t news;
static THREAD_LOCAL uint32_t news_seen;

static pthread_key_t exit_key;
static bool has_exit_key;

static size_t range_count(void)
{
    return BUFFER_COUNT(&open_ranges, struct range);
}

static struct range *range_at(size_t place)
{
    return BUFFER_ITEMS(&open_ranges, struct range) + place;
}

static void forget(size_t place)
{
    if (range_at(place)->id)
        started[range_at(place)->id % STARTED_MAX] = 0;
    open_ranges.size -= sizeof(struct range);
    memmove(range_at(place), range_at(place + 1), (range_count() - place) * sizeof(struct range));
}

/* ---- Word from other threads ---- */

static bool is_this_thread(uint32_t thread)
{
    return thread == (uint32_t)pthread_self() || thread == (uint32_t)syscall(SYS_gettid);
}

static void take_up_name(void)
{
    uint32_t newest = names_left;
    for (uint32_t i = newest - MIN_OF(newest, (uint32_t)WAITING_NAMES_MAX); i != newest; i++) {
        uint32_t thread = waiting_threads[i % WAITING_NAMES_MAX];
        const char *name = waiting_names[i % WAITING_NAMES_MAX];
        if (thread && is_this_thread(thread) &&
            atomic_compare_exchange_strong(&waiting_threads[i % WAITING_NAMES_MAX], &thread, 0))
            papitrace_thread_name(name);
    }
}

static void leave_at(uint32_t region, uint64_t tick)
{
    struct track *track = region ? track_hold() : NULL;
    if (!track)
        return;
    if (tick < track_last_tick(track) && adapter_region_is_recorded(region))
        notice_once("NVTX range \"%.200s\" is too long in the trace: another thread ended it, and "
                    "it lasts until its own thread's last event before the next NVTX call",
                    adapter_region_name(region));
    track_leave_at(track, region, tick);
    track_release(track);
}

/* Time cannot run backwards on a track, so the earliest end comes first. */
static bool take_up_one_end(void)
{
    uint64_t earliest = UINT64_MAX;
    size_t found = 0;
    for (size_t place = 0; place < range_count(); place++) {
        uint64_t id = range_at(place)->id;
        uint64_t state = id ? started[id % STARTED_MAX] : 0;
        if ((state & ENDED_ELSEWHERE) && state < earliest) {
            earliest = state;
            found = place;
        }
    }
    if (earliest == UINT64_MAX)
        return false;
    leave_at(range_at(found)->region, earliest & ~ENDED_ELSEWHERE);
    forget(found);
    return true;
}

static void catch_up(void)
{
    uint32_t now = news;
    if (likely(now == news_seen))
        return;
    news_seen = now;
    take_up_name();
    while (take_up_one_end())
        continue;
}

void ranges_name_thread(uint32_t thread, const char *name)
{
    catch_up();
    if (is_this_thread(thread)) {
        papitrace_thread_name(name);
        return;
    }
    uint32_t slot = names_left++ % WAITING_NAMES_MAX;
    waiting_threads[slot] = 0;
    waiting_names[slot] = name;
    waiting_threads[slot] = thread;
    news++;
}

/* ---- The end of a thread or a trace ---- */

/* This runs before the recorder ends the thread's open regions, which it puts off for two rounds of
 * destructors. The program's own may still end ranges in the first. */
static void at_thread_exit(void *round)
{
    catch_up();
    if (round == &exit_key && pthread_setspecific(exit_key, &has_exit_key) == 0)
        return;
    while (range_count() > 0)
        forget(range_count() - 1);
    buffer_release(&open_ranges);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, at_thread_exit) == 0;
}

static void on_finish(bool is_exiting)
{
    (void)is_exiting;
    if (open_ranges.data && !guard_active() && !adapter_is_in_forked_child())
        catch_up();
}

__attribute__((constructor(101))) static void register_adapter(void)
{
    static struct adapter adapter = {.on_finish = on_finish};
    adapter_register(&adapter);
}

/* ---- The program's calls ---- */

static uint32_t enter(struct range_kind kind)
{
    if (!kind.region || !adapter_enter(kind.region))
        return 0;
    if (kind.has_payload)
        papitrace_parameter_int("payload", kind.payload);
    return kind.region;
}

static void leave(uint32_t region)
{
    if (region)
        papitrace_region_leave_overlapping(region);
}

static bool open_range(struct range range, struct range_kind kind)
{
    int saved_errno = errno;
    if (!open_ranges.data) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, create_exit_key);
        if (has_exit_key)
            pthread_setspecific(exit_key, &exit_key);
    }
    bool has_room = BUFFER_PUSH(&open_ranges, struct range);
    errno = saved_errno;
    if (!has_room) {
        notice_once("some NVTX ranges are missing or end early, because memory has run out");
        return false;
    }
    size_t place = range_count() - 1;
    range.region = enter(kind);
    *range_at(place) = range;
    return true;
}

static void end_range(size_t place)
{
    leave(range_at(place)->region);
    forget(place);
}

/* The place after the innermost range with that id and domain, or 0. */
static size_t place_after(uint64_t id, const char *domain)
{
    size_t after = range_count();
    while (after > 0 && (range_at(after - 1)->id != id || range_at(after - 1)->domain != domain))
        after--;
    return after;
}

int ranges_push(const char *domain, struct range_kind kind)
{
    catch_up();
    size_t after = place_after(0, domain);
    int level = after > 0 ? range_at(after - 1)->level + 1 : 0;
    return open_range((struct range){.domain = domain, .level = level}, kind) ? level
                                                                              : NVTX_POP_FAILED;
}

int ranges_pop(const char *domain)
{
    catch_up();
    size_t after = place_after(0, domain);
    if (after == 0) {
        if (adapter_is_following())
            notice_once("an NVTX pop is ignored: this thread has pushed no range in that domain. "
                        "Pop on the thread that pushed");
        return NVTX_POP_FAILED;
    }
    int level = range_at(after - 1)->level;
    end_range(after - 1);
    return level;
}

uint64_t ranges_start(struct range_kind kind)
{
    catch_up();
    for (int tries = 0; tries < STARTED_MAX; tries++) {
        uint64_t id = ++last_id;
        if (!atomic_compare_exchange_strong(&started[id % STARTED_MAX], &(uint64_t){0}, id))
            continue;
        if (open_range((struct range){.id = id}, kind))
            return id;
        started[id % STARTED_MAX] = 0;
        return 0;
    }
    notice_once("some NVTX ranges are not recorded: at most %d may be started and not yet ended. "
                "Is an end missing?",
                STARTED_MAX);
    return 0;
}

void ranges_end(uint64_t id)
{
    catch_up();
    if (id == 0 || (id & ENDED_ELSEWHERE))
        return;
    size_t after = place_after(id, NULL);
    if (after > 0)
        end_range(after - 1);
    else if (atomic_compare_exchange_strong(&started[id % STARTED_MAX], &id,
                                            ENDED_ELSEWHERE | clock_tick()))
        news++;
    else if (adapter_is_following())
        notice_once("the end of an NVTX range is ignored: it has ended already, by an earlier call "
                    "or with the thread that started it");
}

void ranges_mark(struct range_kind kind)
{
    catch_up();
    leave(enter(kind));
}
