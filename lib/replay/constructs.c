#include "replay/constructs.h"

#include "journal/members.h"
#include "replay/nesting.h"

enum {
    DEPARTURES_MAX = 256
};

struct open_construct {
    struct saved_construct begin; /* its depth is that of the regions around it */
    bool was_given;
    const struct team_entry *team;
};

static struct open_construct *innermost(const struct replay *replay)
{
    size_t count = BUFFER_COUNT(&replay->constructs, struct open_construct);
    return count ? &BUFFER_ITEMS(&replay->constructs, struct open_construct)[count - 1] : NULL;
}

/* A death may come before the last member has logged a change of members. */
static const struct team_entry *team_of(const struct replay *replay,
                                        const struct team_record *begin)
{
    const struct team_entry *team =
        replay->log ? teams_find(&replay->log->teams, begin->key, begin->instance) : NULL;
    return team && members_at(team->runs, begin->index) == replay->thread->thread ? team : NULL;
}

static bool push(struct replay *replay, struct saved_construct begin, bool may_give)
{
    bool is_fork = begin.kind == RECORD_FORK;
    struct open_construct construct = {begin, false, is_fork ? NULL : team_of(replay, &begin.team)};
    construct.was_given = (is_fork || construct.team) && may_give;
    buffer_append(&replay->constructs, &construct, sizeof construct);
    replay->consumer->failed |= replay->constructs.failed;
    return construct.was_given && !replay->constructs.failed;
}

void constructs_begin(struct replay *replay, const struct record *record)
{
    struct saved_construct begin = {
        .kind = record->kind, .depth = nesting_depth(replay), .tick = replay->consumer->now.tick};
    if (record->kind == RECORD_TEAM_BEGIN)
        begin.team = record->team;
    if (!push(replay, begin, !replay_leaves_out(replay)))
        replay->findings.incomplete |= INCOMPLETE_TEAMS;
    else if (record->kind == RECORD_FORK)
        TELL(replay, record, record);
    else
        TELL(replay, team, innermost(replay)->team, true);
}

static void give_end(struct replay *replay, struct open_construct *construct)
{
    if (construct->was_given && construct->team)
        TELL(replay, team, construct->team, false);
    else if (construct->was_given)
        TELL(replay, record, &(struct record){.kind = RECORD_JOIN});
    construct->was_given = false;
}

static void end_innermost(struct replay *replay)
{
    give_end(replay, innermost(replay));
    replay->constructs.size -= sizeof(struct open_construct);
}

/* Idle workers' regions end at this time, which may be recycled before anyone asks for it. */
static void note_departure(struct replay *replay, struct saved_construct team)
{
    const struct saved_construct *known = BUFFER_ITEMS(&replay->departures, struct saved_construct);
    size_t count = BUFFER_COUNT(&replay->departures, struct saved_construct);
    size_t slot = 0;
    while (slot < count && known[slot].team.key != team.team.key)
        slot++;
    struct saved_construct *departure =
        buffer_slot(&replay->departures, slot < DEPARTURES_MAX ? slot : team.team.key % slot,
                    sizeof *departure);
    if (departure)
        *departure =
            (struct saved_construct){RECORD_TEAM_END, team.team, 0, replay->consumer->now.tick};
}

void constructs_end(struct replay *replay, enum record_kind kind)
{
    const struct open_construct *construct = innermost(replay);
    if (!construct || (construct->begin.kind == RECORD_FORK) != (kind == RECORD_JOIN))
        return;
    if (!replay->log && kind == RECORD_TEAM_END && construct->begin.team.index == 0)
        note_departure(replay, construct->begin);
    end_innermost(replay);
}

uint64_t constructs_idle_since(const struct replay *replay)
{
    const struct open_construct *construct = innermost(replay);
    bool is_worker = construct && construct->team && construct->begin.team.index > 0;
    return is_worker && construct->team->master_left_at >= construct->begin.tick
               ? construct->team->master_left_at
               : 0;
}

void constructs_close_innermost(struct replay *replay, unsigned marks)
{
    nesting_close_down_to(replay, innermost(replay)->begin.depth, marks);
    end_innermost(replay);
}

void constructs_suspend(struct replay *replay)
{
    struct open_construct *open = BUFFER_ITEMS(&replay->constructs, struct open_construct);
    for (size_t i = BUFFER_COUNT(&replay->constructs, struct open_construct); i-- > 0;) {
        nesting_suspend(replay, open[i].begin.depth);
        give_end(replay, &open[i]);
    }
    nesting_suspend(replay, 0);
}

void constructs_save(const struct replay *replay, struct buffer *out)
{
    for (size_t i = 0; i < BUFFER_COUNT(&replay->constructs, struct open_construct); i++)
        saved_construct_put(out,
                            &BUFFER_ITEMS(&replay->constructs, struct open_construct)[i].begin);
    for (size_t i = 0; i < BUFFER_COUNT(&replay->departures, struct saved_construct); i++)
        saved_construct_put(out, &BUFFER_ITEMS(&replay->departures, struct saved_construct)[i]);
}

void constructs_restore(struct replay *replay, struct cursor saved)
{
    buffer_clear(&replay->constructs);
    for (struct saved_construct begin; saved_construct_take(&saved, &begin);)
        if (begin.kind == RECORD_FORK || begin.kind == RECORD_TEAM_BEGIN)
            push(replay, begin, false);
}

void constructs_close_all(struct replay *replay, unsigned marks)
{
    while (innermost(replay))
        constructs_close_innermost(replay, marks);
    nesting_close_down_to(replay, 0, marks);
}
