/* A member has to record its team before it can know who the others are. So the record has only a
 * key and the number of this instance, and the last member to arrive logs who they were, unless
 * they are the same as last time. */
#include "adapters/openmp/teams.h"

#include "base/address_map.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/guard.h"
#include "record/adapter.h"

#include <errno.h>
#include <stdlib.h>

enum {
    ABSENT = -1,
    TEAM_SIZE_MAX = 1 << 20
};

static _Atomic uint64_t instance_count;
static struct address_map last_members; /* a hash of them, by key */
static _Atomic uint32_t trace_number;

/* The number goes into each key, so that a new journal gets the members of every team again. */
static void count_trace(void)
{
    trace_number++;
}

__attribute__((constructor(101))) static void register_adapter(void)
{
    static struct adapter adapter = {.on_start = count_trace, .on_fork = count_trace};
    adapter_register(&adapter);
}

uint64_t team_ended_at(const struct frame *member)
{
    return member && member->team && member->is_worker ? member->team->ended_at : 0;
}

static struct team_instance *create(unsigned capacity, const struct frame *parent)
{
    int saved_errno = errno;
    struct team_instance *team = calloc(1, sizeof *team + capacity * sizeof team->members[0]);
    errno = saved_errno;
    if (!team)
        return NULL;
    team->users = 1;
    team->capacity = capacity;
    if (parent && parent->team) {
        team->level = parent->team->level + !parent->team->is_internal;
        team->parent_key = parent->team_key;
        team->parent_number = parent->team->number;
    }
    return team;
}

static void write_fork(struct frame *fork, unsigned requested)
{
    struct track *track = track_hold();
    if (!track)
        return;
    fork->has_record = track_can_write(track);
    if (fork->has_record) {
        struct team_instance *team = fork->team;
        team->number = atomic_fetch_add(&instance_count, 1) + 1;
        team->lineage = hash_mix(hash_mix(team->parent_key + 1, track_thread(track)), trace_number);
        TRACK_WRITE(track, RECORD_FORK, clock_tick(), fork, .threads = requested);
    }
    track_release(track);
}

void on_parallel_begin(union ompt_data *task, const void *task_frame, union ompt_data *parallel,
                       unsigned requested, int flags, const void *address)
{
    (void)task, (void)task_frame;
    parallel->pointer = NULL;
    struct openmp_thread *thread = frames_thread();
    if (!thread)
        return;
    const struct frame *parent = frames_find(thread, TEAM_KINDS, 0);
    struct team_instance *team = create(MIN_OF(requested, (unsigned)TEAM_SIZE_MAX), parent);

    /* Each team of a league starts with a parallel region that is not the program's. */
    bool is_internal = !address && parent && parent->construct == CONSTRUCT_TEAMS;
    struct frame *fork = frames_push(thread, CONSTRUCT_FORK, frames_place(thread, address));
    if (!fork || !team) {
        team_instance_release(team);
        return;
    }
    team->construct = flags & OMPT_LEAGUE ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL;
    team->is_internal = is_internal;
    team->place = fork->place;
    parallel->pointer = fork->team = team;
    write_fork(fork, requested);
}

void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
                     const void *address)
{
    (void)parallel, (void)task, (void)flags, (void)address;
    struct openmp_thread *thread = this_openmp_thread;
    frames_end_through(thread, frames_find(thread, SET_OF(CONSTRUCT_FORK), 0), 0);
}

static void log_members(const struct team_instance *team, uint64_t key, unsigned size)
{
    uint64_t members = hash_bytes(team->members, size * sizeof team->members[0]) | 1;
    if (likely(address_map_get(&last_members, key) == members))
        return;
    bool whole = true;
    for (unsigned i = 0; i < size; i++)
        whole &= team->members[i] != ABSENT;

    GUARD(LOCK_OPENMP);
    struct buffer runs = {.paged = true};
    members_compress(&runs, team->members, whole ? size : 0);
    JOURNAL_LOG(ENTRY_TEAM, log_number(key), log_number(team->number), log_number(team->parent_key),
                log_number(team->parent_number), log_bytes(runs.data, runs.failed ? 0 : runs.size));
    buffer_release(&runs);
    address_map_put(&last_members, key, members);
}

static void name_worker(struct track *track, const struct team_instance *team, unsigned index)
{
    char name[64];
    text_format(name, sizeof name, "OMP thread %u", index);
    if (team->level > 0)
        text_append(name, sizeof name, " of level %u", team->level + 1);
    track_name_thread(track, name);
}

static void write_team_begin(struct openmp_thread *thread, struct frame *member, unsigned size,
                             unsigned index)
{
    struct team_instance *team = member->team;
    struct track *track = track_hold();
    if (track && member->is_worker && !thread->is_named)
        name_worker(track, team, index);
    thread->is_named = true;
    if (team->number && index < size && size <= team->capacity) {
        member->team_key = hash_mix(team->lineage, size) | 1;
        member->has_record = track && track_can_write(track);
        team->members[index] = member->has_record ? (int)track_thread(track) : ABSENT;
        if (atomic_fetch_add(&team->arrived, 1) + 1 == size)
            log_members(team, member->team_key, size);
        if (member->has_record)
            TRACK_WRITE(track, RECORD_TEAM_BEGIN, clock_tick(), team, .key = member->team_key,
                        .instance = team->number, .index = index);
    }
    if (track)
        track_release(track);
}

static void begin_member(struct openmp_thread *thread, const union ompt_data *parallel,
                         unsigned size, unsigned index, int flags)
{
    const struct frame *fork = frames_find(thread, SET_OF(CONSTRUCT_FORK), UINT32_MAX);
    struct team_instance *team = parallel ? parallel->pointer : NULL;
    if (fork)
        team = fork->team;
    else if (!team && (flags & OMPT_INITIAL_TASK))
        return; /* the program itself */

    struct frame *member = frames_push(thread, team ? team->construct : CONSTRUCT_PARALLEL, NULL);
    if (!member || !team)
        return;
    atomic_fetch_add(&team->users, 1);
    member->team = team;
    member->place = team->place;
    member->is_worker = !fork;
    write_team_begin(thread, member, size, index);
    if (!team->is_internal)
        frame_enter_region(member);
}

void on_implicit_task(enum ompt_endpoint endpoint, union ompt_data *parallel, union ompt_data *task,
                      unsigned size, unsigned index, int flags)
{
    struct openmp_thread *thread = this_openmp_thread;
    if (thread && endpoint == OMPT_BEGIN) {
        task->value = 0;
        begin_member(thread, parallel, size, index, flags);
        return;
    }
    const struct frame *member = frames_find(thread, TEAM_KINDS, SET_OF(CONSTRUCT_FORK));
    uint64_t tick = team_ended_at(member);
    if (member && member->team && !member->is_worker)
        member->team->ended_at = clock_tick();
    frames_end_through(thread, member, tick);
}
