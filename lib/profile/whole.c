#include "profile/whole.h"

#include "profile/saved_fold.h"
#include "replay/checkpoint.h"
#include "replay/lookup.h"
#include "replay/replay.h"

static enum activity activity_of(const struct fold *fold, uint32_t region)
{
    struct region_facts facts = lookup_region(((const struct whole_profile *)fold)->log, region);
    return fold_activity(facts.paradigm, facts.role);
}

/* A thread's set is given before its first event, and later changes only to the empty one. */
static void on_counters(struct consumer *consumer, const uint32_t *ids)
{
    struct whole_profile *profile = (struct whole_profile *)consumer;
    struct fold *fold = &profile->fold;
    if (fold->counter_set != 0 || fold_path_count(fold) > 1)
        return;
    uint64_t reals = 0;
    for (size_t i = 0; i < consumer->now.counter_count; i++)
        reals |= (uint64_t)((lookup_counter(profile->log, ids[i]).flags & COUNTER_DOUBLE) != 0)
                 << i;
    consumer->failed |=
        !fold_set_counters(fold, consumer->now.counter_set, consumer->now.counter_count, reals);
}

static void on_last_place(struct consumer *consumer, const struct last_place *place)
{
    struct whole_profile *profile = (struct whole_profile *)consumer;
    buffer_append(&profile->open, place->regions, place->depth * sizeof *place->regions);
    consumer->failed |= profile->open.failed;
    profile->place = *place;
    profile->place.regions = BUFFER_ITEMS(&profile->open, uint32_t);
}

static bool take(struct whole_profile *profile, void (*progress)(uint64_t bytes))
{
    struct fold *fold = &profile->fold;
    struct checkpoint_parts checkpoint = checkpoint_parts_of(profile->thread);
    if (!fold_begin(fold, profile->log->clock.first_point.tick) ||
        (checkpoint.exists &&
         (!saved_fold_take(fold, checkpoint.consumer) || fold->shape.last_tick > checkpoint.tick)))
        return false;
    fold->activity_of = activity_of;
    fold->sequences.limit = SIZE_MAX;
    fold->consumer.counters = on_counters;
    fold->consumer.last_place = on_last_place;
    fold->consumer.progress = progress;
    profile->findings = replay_from_checkpoint(profile->log, profile->thread, &fold->consumer);
    profile->last_tick = fold->consumer.now.tick;
    return !fold->consumer.failed && fold_end(fold);
}

bool whole_visit_threads(struct process_log *log, profile_visitor *visit, void *context,
                         void (*progress)(uint64_t bytes))
{
    bool is_whole = true;
    for (size_t i = 0; i < process_log_thread_count(log) && is_whole; i++) {
        struct whole_profile profile = {.log = log, .thread = process_log_thread(log, i)};
        is_whole = take(&profile, progress) && visit(&profile, context);
        process_log_note_read_error(log, profile.findings.read_error);
        fold_release(&profile.fold);
        buffer_release(&profile.open);
    }
    return is_whole && !log->failed;
}
