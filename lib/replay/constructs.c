#include "replay/constructs.h"

#include "journal/members.h"
#include "replay/nesting.h"

struct open_construct {
    enum record_kind end;
    bool was_given;
    bool is_worker;
    size_t depth; /* of the regions around it */
    uint64_t began;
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
    const struct team_entry *team = teams_find(&replay->log->teams, begin->key, begin->instance);
    return team && members_at(team->runs, begin->index) == replay->thread->thread ? team : NULL;
}

void constructs_begin(struct replay *replay, const struct record *record)
{
    bool is_fork = record->kind == RECORD_FORK;
    const struct team_entry *team = is_fork ? NULL : team_of(replay, &record->team);
    struct open_construct construct = {.end = is_fork ? RECORD_JOIN : RECORD_TEAM_END,
                                       .was_given = (is_fork || team) && !replay->is_discarding,
                                       .is_worker = team && record->team.index > 0,
                                       .depth = nesting_depth(replay),
                                       .began = replay->consumer->now.tick,
                                       .team = team};
    buffer_append(&replay->constructs, &construct, sizeof construct);
    replay->consumer->failed |= replay->constructs.failed;
    if (!construct.was_given)
        replay->findings.incomplete |= INCOMPLETE_TEAMS;
    else if (is_fork)
        TELL(replay, record, record);
    else
        TELL(replay, team, team, true);
}

static void end_innermost(struct replay *replay)
{
    const struct open_construct *construct = innermost(replay);
    replay->constructs.size -= sizeof *construct;
    if (construct->was_given && construct->team)
        TELL(replay, team, construct->team, false);
    else if (construct->was_given)
        TELL(replay, record, &(struct record){.kind = RECORD_JOIN});
}

void constructs_end(struct replay *replay, enum record_kind kind)
{
    if (innermost(replay) && innermost(replay)->end == kind)
        end_innermost(replay);
}

void constructs_end_idle_worker(struct replay *replay)
{
    const struct open_construct *construct = innermost(replay);
    if (!construct || !construct->is_worker || construct->team->master_left_at < construct->began)
        return;
    replay_advance_to(replay, construct->team->master_left_at);
    nesting_close_down_to(replay, construct->depth, 0);
    end_innermost(replay);
}

void constructs_close_all(struct replay *replay, unsigned marks)
{
    while (innermost(replay)) {
        nesting_close_down_to(replay, innermost(replay)->depth, marks);
        end_innermost(replay);
    }
    nesting_close_down_to(replay, 0, marks);
}
