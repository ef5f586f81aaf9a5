#include "commands/status/look.h"

#include "base/text.h"
#include "commands/finish/liveness.h"
#include "common/progress.h"
#include "common/support.h"

#include <stdlib.h>

struct reading_rank {
    struct look *look;
    uint32_t rank;
    double least_seconds;
};

static struct region_total *total_of(struct look *look, const struct whole_profile *profile,
                                     size_t path)
{
    const char *name = lookup_region(profile->log, fold_path(&profile->fold, path)->region).name;
    struct region_total *total =
        FIND_OR_ADD(&look->regions, &look->positions, hash_text(name), struct region_total);
    total->name = total->name ? total->name : copy_of(name);
    return total;
}

static bool take_thread(struct whole_profile *profile, void *context)
{
    const struct reading_rank *reading = context;
    struct look *look = reading->look;
    double tick = process_log_seconds_per_tick(profile->log);
    survey_add_thread(&look->survey, reading->rank, profile, reading->least_seconds);
    for (size_t path = 1; path < fold_path_count(&profile->fold); path++) {
        const uint64_t *row = must_have((void *)(uintptr_t)whole_row(profile, path));
        const struct path *about = fold_path(&profile->fold, path);
        if (about->region > REGION_ID_MAX || row[COLUMN_LAST_LEAVE] == 0)
            continue;
        struct region_total *total = total_of(look, profile, path);
        total->calls += (double)row[COLUMN_VISITS];
        total->exclusive_seconds += (double)row[COLUMN_TICKS] * tick;
        if (about->parent > 0 && row[COLUMN_TICKS] > 0)
            total_of(look, profile, about->parent)->exclusive_seconds -=
                (double)row[COLUMN_TICKS] * tick;
    }
    return true;
}

static void read_rank(struct look *look, const struct found_journal *journal, uint64_t began_ns)
{
    struct process_log log = {.directory = journal->directory,
                              .is_running = look->is_alive && journal_may_be_running(journal, true),
                              .survives_read_errors = true};
    process_log_open(&log);
    struct reading_rank reading = {look, journal->rank, survey_least_seconds(began_ns)};
    bool is_read = !log.failed && (log.flags & PROCESS_HAS_JOURNAL) &&
                   whole_visit_threads(&log, take_thread, &reading, NULL);
    look->unread_ranks -= is_read;
    look->has_ended &= (log.flags & PROCESS_ENDED) != 0;
    look->has_only_copies |= (log.flags & PROCESS_HAS_ONLY_COPIES) != 0;
    look->seconds = MAX_OF(
        look->seconds,
        (double)(log.clock.last_point.monotonic_ns - log.clock.first_point.monotonic_ns) / 1e9);
    if (!look->program[0])
        text_format(look->program, sizeof look->program, "%s", log.program);
    process_log_close(&log);
}

static int by_time(const void *a, const void *b)
{
    double first = ((const struct region_total *)a)->exclusive_seconds;
    double second = ((const struct region_total *)b)->exclusive_seconds;
    return (first < second) - (first > second);
}

void look_at(struct look *look, const struct run *run)
{
    *look = (struct look){.run = run,
                          .is_alive = run_seems_alive(run),
                          .has_ended = true,
                          .unread_ranks = run->ranks};
    const struct found_journal **by_rank = run_journals_by_rank(run);
    uint64_t began_ns = clock_monotonic_ns();
    progress_begin("Reading", run->ranks);
    for (uint32_t rank = 0; rank < run->ranks; rank++, progress_add(1))
        if (by_rank[rank])
            read_rank(look, by_rank[rank], began_ns);
    progress_end();
    free(by_rank);
    for (size_t i = 0; i < survey_count(&look->survey); i++)
        look->seconds = MAX_OF(look->seconds, survey_standing(&look->survey, i)->entered);
    SORT(&look->regions, struct region_total, by_time);
    look->diagnosis = diagnosis_of(&look->survey, run->ranks);
    must_have(look->diagnosis.failed ? NULL : look);
}

void look_release(struct look *look)
{
    for (size_t i = 0; i < BUFFER_COUNT(&look->regions, struct region_total); i++)
        free(BUFFER_ITEMS(&look->regions, struct region_total)[i].name);
    buffer_release(&look->regions);
    map_release(&look->positions);
    diagnosis_release(&look->diagnosis);
    survey_release(&look->survey);
}
