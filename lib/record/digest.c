#include "record/digest.h"

#include "base/pages.h"
#include "journal/log.h"
#include "profile/saved_fold.h"
#include "record/regions.h"
#include "replay/checkpoint.h"
#include "replay/replay.h"

struct live_profile {
    struct digest digest; /* comes first */
    struct fold fold;
    struct replay *replay;
};

static enum activity activity_of(const struct fold *fold, uint32_t region)
{
    (void)fold;
    return region_state(region) == REGION_UNDEFINED
               ? ACTIVITY_COMPUTE
               : fold_activity(regions_by_id[region]->paradigm, regions_by_id[region]->role);
}

static bool take(struct digest *digest, struct block block)
{
    struct live_profile *profile = (struct live_profile *)digest;
    profile->fold.head_end = digest->head_end;
    replay_live_block(profile->replay, block);
    digest->tick = profile->fold.consumer.now.tick;
    return !profile->fold.consumer.failed;
}

static uint64_t origin_of(const struct consumer *consumer, size_t level)
{
    const struct fold *fold = (const struct fold *)consumer;
    const struct open_visit *visit = fold_visit(fold, level + 1);
    if (visit->is_discarded)
        return ORIGIN_DISCARDED;
    return visit->layer > 0 ? BUFFER_ITEMS(&fold->rewind_points, uint64_t)[visit->layer - 1]
                            : ORIGIN_OUTSIDE_REWINDS;
}

static bool save(struct digest *digest, struct buffer *checkpoint)
{
    const struct live_profile *profile = (struct live_profile *)digest;
    replay_save_live(profile->replay, profile->fold.void_from, origin_of, checkpoint);
    saved_fold_put(&profile->fold, checkpoint);
    return !checkpoint->failed;
}

static void release(struct digest *digest)
{
    struct live_profile *profile = (struct live_profile *)digest;
    if (profile->replay)
        replay_destroy_live(profile->replay);
    fold_release(&profile->fold);
    pages_release(profile, sizeof *profile);
}

static struct digest *make(struct counter_layout counters)
{
    struct live_profile *profile = pages_allocate(sizeof *profile);
    if (!profile)
        return NULL;
    profile->digest = (struct digest){.take = take, .save = save, .release = release};
    if (fold_begin(&profile->fold, journal_log_first_tick()) &&
        fold_set_counters(&profile->fold, counters.set, counters.count, counters.doubles))
        profile->replay = replay_create_live(&profile->fold.consumer, counters.count);
    profile->fold.activity_of = activity_of;
    if (profile->replay)
        return &profile->digest;
    release(&profile->digest);
    return NULL;
}

void digest_attach(struct block_sink *sink, const struct counters *counters, uint32_t set)
{
    sink->make_digest = make;
    if (!counters)
        return;
    sink->counters = (struct counter_layout){set, (uint8_t)counters->count, 0};
    for (size_t i = 0; i < counters->count; i++)
        if (counters->list[i].definition.flags & COUNTER_DOUBLE)
            sink->counters.doubles |= UINT64_C(1) << i;
}
