/* Replays OpenMP's forks, teams and locks, and keeps them paired whatever has been lost. */
#include "archive/replay_regions.h"
#include "archive/teams.h"
#include "journal/members.h"

struct open_construct {
    enum record_kind end;
    bool written;
    size_t depth; /* of the regions around it */
    uint64_t began;
    struct team_entry *team;
    bool is_worker;
};

static struct open_construct *innermost(const struct replay *replay)
{
    size_t count = BUFFER_COUNT(&replay->constructs, struct open_construct);
    return count ? &BUFFER_ITEMS(&replay->constructs, struct open_construct)[count - 1] : NULL;
}

static void begin(struct replay *replay, struct open_construct construct)
{
    construct.depth = replay_depth(replay);
    construct.began = replay->tick;
    buffer_append(&replay->constructs, &construct, sizeof construct);
    replay->failed |= replay->constructs.failed;
    if (!construct.written)
        replay->process->row.incomplete |= INCOMPLETE_TEAMS;
}

static void begin_team(struct replay *replay, struct cursor *fields)
{
    uint64_t key = cursor_number(fields);
    struct team_entry *team = teams_find(replay->process, key, cursor_number(fields));
    uint64_t index = cursor_number(fields);

    /* A death may come before the last member has logged a change of members. */
    if (team && members_at(team->runs, index) != replay->thread->thread)
        team = NULL;
    bool written = team && !replay->discarding;
    begin(replay,
          (struct open_construct){
              .end = RECORD_TEAM_END, .written = written, .team = team, .is_worker = index});
    if (written)
        EMIT(replay, ThreadTeamBegin, team->comm);
}

static void end_innermost(struct replay *replay)
{
    const struct open_construct *construct = innermost(replay);
    replay->constructs.size -= sizeof *construct;
    if (construct->written && construct->end == RECORD_JOIN)
        EMIT(replay, ThreadJoin, OTF2_PARADIGM_OPENMP);
    else if (construct->written && construct->team)
        EMIT(replay, ThreadTeamEnd, construct->team->comm);
}

static void end(struct replay *replay, enum record_kind kind)
{
    const struct open_construct *construct = innermost(replay);
    if (!construct || construct->end != kind)
        return;
    if (construct->team && !construct->is_worker)
        construct->team->master_left_at = replay->tick;
    end_innermost(replay);
}

static void replay_lock(struct replay *replay, struct record *record)
{
    uint32_t lock = (uint32_t)cursor_number(&record->fields);
    uint32_t order = (uint32_t)cursor_number(&record->fields);
    if (replay->discarding)
        replay->process->row.incomplete |= INCOMPLETE_LOCKS;
    else if (record->kind == RECORD_ACQUIRE)
        EMIT(replay, ThreadAcquireLock, OTF2_PARADIGM_OPENMP, lock, order);
    else
        EMIT(replay, ThreadReleaseLock, OTF2_PARADIGM_OPENMP, lock, order);
}

bool replay_thread_record(struct replay *replay, struct record *record)
{
    switch (record->kind) {
    case RECORD_FORK:
        begin(replay, (struct open_construct){.end = RECORD_JOIN, .written = !replay->discarding});
        if (!replay->discarding)
            EMIT(replay, ThreadFork, OTF2_PARADIGM_OPENMP,
                 (uint32_t)cursor_number(&record->fields));
        return true;
    case RECORD_TEAM_BEGIN:
        begin_team(replay, &record->fields);
        return true;
    case RECORD_JOIN:
    case RECORD_TEAM_END:
        end(replay, record->kind);
        return true;
    case RECORD_ACQUIRE:
    case RECORD_RELEASE:
        replay_lock(replay, record);
        return true;
    default:
        return false;
    }
}

/* Threads are replayed by number, so a master that comes later has not told its end yet. */
void replay_end_idle_worker(struct replay *replay)
{
    const struct open_construct *construct = innermost(replay);
    if (!construct || !construct->team || !construct->is_worker)
        return;
    bool master_is_later = members_at(construct->team->runs, 0) > replay->thread->thread;
    if (construct->team->master_left_at < construct->began &&
        !(master_is_later && (replay->process->row.flags & PROCESS_ENDED)))
        return;
    replay->tick = MAX_OF(replay->tick, construct->team->master_left_at);
    replay_close_down_to(replay, construct->depth, false);
    end_innermost(replay);
}

void replay_close_all(struct replay *replay, bool unfinished)
{
    while (innermost(replay)) {
        replay_close_down_to(replay, innermost(replay)->depth, unfinished);
        end_innermost(replay);
    }
    replay_close_down_to(replay, 0, unfinished);
}
