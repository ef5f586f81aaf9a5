#include "analysis/teams.h"

#include "common/support.h"

enum {
    TASK_LOOKUP_NS = 10 * 1000
};

struct fork {
    uint64_t time;
    uint32_t team, location, node;
};

struct team_cursor {
    uint32_t master, reader; /* locations plus one */
    uint64_t first, next;
    struct fork found; /* its location is NONE until there is one */
};

static struct team_cursor *cursor_of(struct teams *teams, uint32_t team)
{
    return FIND_OR_ADD(&teams->cursors, &teams->cursor_positions, team, struct team_cursor);
}

static struct occurrence waiter_in(const struct walk *walk, const struct frame *frame,
                                   uint64_t entered)
{
    return (struct occurrence){.entered = entered,
                               .left = walk->time,
                               .location = walk->location,
                               .node = frame ? frame->mark : NONE,
                               .site = NONE,
                               .origin = walk->location};
}

static void begin_as_master(struct teams *teams, const struct walk *walk, uint32_t team)
{
    struct team_cursor *cursor = cursor_of(teams, team);
    if (cursor->master != walk->location + 1)
        *cursor = (struct team_cursor){walk->location + 1, .first = teams->forks.count};
    teams->woken = teams->forked;
    uint32_t node = walk->depth > 0 ? walk_innermost(walk)->mark : teams->caller;
    TAPE_ADD(&teams->forks, struct fork) = (struct fork){teams->forked, team, walk->location, node};
}

/* The team's latest fork is found by its time, since a gap in the timeline spoils any count. A
 * master that is read after this worker has none yet. */
static const struct fork *find_fork(struct teams *teams, const struct walk *walk, uint32_t team)
{
    struct team_cursor *cursor = cursor_of(teams, team);
    if (cursor->reader != walk->location + 1) {
        cursor->reader = walk->location + 1;
        cursor->next = cursor->first;
        cursor->found.location = NONE;
    }
    for (; cursor->next < teams->forks.count; cursor->next++) {
        struct fork fork = TAPE_AT(&teams->forks, struct fork, cursor->next);
        if (fork.location + 1 != cursor->master || fork.time > walk->time)
            break;
        cursor->found = fork.team == team ? fork : cursor->found;
    }
    return cursor->found.location == NONE ? NULL : &cursor->found;
}

static void begin_as_worker(struct teams *teams, const struct walk *walk, uint32_t team)
{
    const struct fork *fork = walk->depth == 0 ? find_fork(teams, walk, team) : NULL;
    if (!fork)
        return;
    teams->caller = fork->node;
    teams->woken = MAX_OF(fork->time, teams->last_busy);
    bool is_idle = teams->has_worked &&
                   (teams->last_busy >= walk->trace->gap_to || walk->time <= walk->trace->gap_from);
    struct occurrence idle = waiter_in(walk, NULL, is_idle ? teams->last_busy : teams->woken);
    idle.left = teams->woken;
    idle.node = fork->node;
    waits_depend(teams->waits, &idle,
                 (struct dependency){is_idle ? PATTERN_OPENMP_IDLE : PATTERN_START_OR_END,
                                     fork->location, teams->woken, NONE});
}

static void note_lock(struct teams *teams, const struct walk *walk, const struct transfer *transfer)
{
    const struct frame *frame = walk_innermost(walk);
    bool may_wait = transfer->kind == TRANSFER_ACQUIRE && frame &&
                    trace_regions(walk->trace)[frame->region].is_openmp;
    struct occurrence *end = sorter_add(&teams->ends->lists[ENDS_LOCKS]);
    *end = waiter_in(walk, frame, may_wait ? MAX_OF(frame->entered, teams->last_busy) : walk->time);
    end->key[KEY_OBJECT] = key_pair(PATTERN_OPENMP_LOCK, transfer->tag);
    end->key[KEY_CONTEXT] = walk->process;
    end->key[KEY_TURN] = transfer->request;
    end->key[KEY_ORDER] = key_pair(walk->location, transfer->kind == TRANSFER_RELEASE);
}

void teams_note(struct teams *teams, const struct walk *walk, const struct transfer *transfer)
{
    if (transfer->kind == TRANSFER_FORK) {
        teams->has_forked = true;
        teams->forked = walk->time;
    } else if (transfer->kind == TRANSFER_TEAM_BEGIN) {
        (teams->has_forked ? begin_as_master : begin_as_worker)(teams, walk, transfer->comm);
        teams->has_forked = false;
        *PUSH(&teams->open, uint32_t) = transfer->comm;
    } else if (transfer->kind == TRANSFER_TEAM_END) {
        teams->open.size -= MIN_OF(teams->open.size, sizeof(uint32_t));
        teams->caller = teams->open.size > 0 ? teams->caller : NONE;
        teams->has_worked = true;
        teams->woken = 0;
        teams->last_busy = walk->time;
    } else {
        note_lock(teams, walk, transfer);
    }
}

static bool is_barrier(const struct walk *walk, const struct frame *frame)
{
    return trace_regions(walk->trace)[frame->region].is_openmp_barrier;
}

/* A thread that takes up a task in a barrier has waited for it, unless it only had to look it up.
 * The trace does not say who made the task. */
void teams_enter(struct teams *teams, const struct walk *walk)
{
    const struct frame *outer = walk->depth > 1 ? &walk->frames[walk->depth - 2] : NULL;
    if (!outer || !is_barrier(walk, outer) || teams->open.size == 0)
        return;
    struct occurrence waiter = waiter_in(walk, outer, MAX_OF(outer->entered, teams->last_busy));
    if (waiter.left - waiter.entered > trace_ticks_of_ns(walk->trace, TASK_LOOKUP_NS))
        waits_depend(teams->waits, &waiter,
                     (struct dependency){PATTERN_OPENMP_BARRIER, NONE, walk->time, NONE});
}

/* A thread has arrived at a barrier once it has ended its last task there. */
void teams_leave(struct teams *teams, const struct walk *walk)
{
    const struct frame *frame = walk_innermost(walk);
    if (is_barrier(walk, frame) && teams->open.size > 0) {
        struct occurrence member = waiter_in(walk, frame, MAX_OF(frame->entered, teams->last_busy));
        member.detail =
            BUFFER_ITEMS(&teams->open, uint32_t)[BUFFER_COUNT(&teams->open, uint32_t) - 1];
        ends_add_meeting(teams->ends, member, key_pair(PATTERN_OPENMP_BARRIER, member.detail),
                         walk->process);
    }
    teams->last_busy = walk->time;
}

void teams_finish_location(struct teams *teams)
{
    buffer_release(&teams->open);
    teams->caller = NONE;
    teams->has_forked = teams->has_worked = false;
    teams->last_busy = teams->woken = 0;
}

void teams_finish_process(struct teams *teams)
{
    if (teams->forks.count > 0)
        tape_release(&teams->forks);
    buffer_release(&teams->cursors);
    map_release(&teams->cursor_positions);
}
