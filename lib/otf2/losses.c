#include "otf2/losses.h"

#include "base/text.h"
#include "job/notice.h"
#include "job/rank_list.h"
#include "journal/format.h"

enum {
    THREADS_NAMED_MAX = 20
};

static bool is_cut_short(const struct process_row *process)
{
    return (process->flags & (PROCESS_HAS_JOURNAL | PROCESS_ENDED)) == PROCESS_HAS_JOURNAL;
}

static bool lacks_journal(const struct process_row *process)
{
    return !(process->flags & PROCESS_HAS_JOURNAL);
}

static bool has_damaged_log(const struct process_row *process)
{
    return process->damaged_log_bytes > 0;
}

static bool has_only_copies(const struct process_row *process)
{
    return process->flags & PROCESS_HAS_ONLY_COPIES;
}

static bool has_uncounted_ends(const struct process_row *process)
{
    return process->flags & PROCESS_HAS_UNCOUNTED_ENDS;
}

static bool has_too_many_definitions(const struct process_row *process)
{
    return process->flags & PROCESS_HAS_TOO_MANY_DEFINITIONS;
}

struct losses losses_of(const struct definitions *definitions)
{
    struct losses losses = {.fewest_clock_syncs = 2};
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_PROCESS); id++) {
        const struct process_row *process = definitions_row(definitions, DEF_PROCESS, id);
        losses.cut_short |= is_cut_short(process);
        losses.stopped_early |= (process->flags & PROCESS_STOPPED_EARLY) != 0;
        losses.damaged |= has_damaged_log(process) || (process->flags & PROCESS_HAD_READ_ERROR);
        losses.shares_locations |= (process->flags & PROCESS_SHARES_LOCATIONS) != 0;
        losses.lacks_ranks |= lacks_journal(process);
        losses.lost_ranks |= lacks_journal(process) && !(process->flags & PROCESS_IS_SWITCHED_OFF);
        losses.incomplete |= process->incomplete;
        losses.interrupted_calls += process->interrupted_calls;
        losses.calls_after_stop += process->calls_after_stop;
        losses.unknown_records += process->unknown_records;
    }
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_LOCATION); id++) {
        const struct location_row *location = definitions_row(definitions, DEF_LOCATION, id);
        losses.damaged |= location->lost_bytes > 0 || location->lost_window;
    }
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_CLOCK); id++) {
        const struct clock_row *clock = definitions_row(definitions, DEF_CLOCK, id);
        losses.fewest_clock_syncs = MIN_OF(losses.fewest_clock_syncs, clock->sync_count);
        losses.clock_error_ns = MAX_OF(losses.clock_error_ns, clock->error_ns);
    }
    return losses;
}

static void report_ranks(const struct definitions *definitions,
                         bool (*is_affected)(const struct process_row *), const char *loss)
{
    struct rank_list ranks = {0};
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_PROCESS); id++)
        if (is_affected(definitions_row(definitions, DEF_PROCESS, id)))
            rank_list_add(&ranks, id);
    char text[RANK_LIST_TEXT_MAX];
    if (ranks.count > 0)
        notice("%s: %s", rank_list_text(&ranks, text), loss);
}

static void report_threads(const struct definitions *definitions)
{
    uint64_t affected = 0;
    for (uint32_t id = 0; id < definitions_count(definitions, DEF_LOCATION); id++) {
        const struct location_row *location = definitions_row(definitions, DEF_LOCATION, id);
        char size[SIZE_TEXT_MAX];
        if ((!location->lost_bytes && !location->lost_window) || ++affected > THREADS_NAMED_MAX)
            continue;
        if (location->lost_bytes)
            notice("rank %u, thread %u: %s of its journal is damaged or missing. The events before "
                   "and after are in the trace",
                   (unsigned)location->rank, (unsigned)location->thread,
                   text_of_size(size, location->lost_bytes));
        if (location->lost_window)
            notice(
                "rank %u, thread %u: its last events are missing, with the window that held them",
                (unsigned)location->rank, (unsigned)location->thread);
    }
    if (affected > THREADS_NAMED_MAX)
        notice("%llu more threads have lost events",
               (unsigned long long)(affected - THREADS_NAMED_MAX));
}

static void report_clocks(const struct definitions *definitions, const struct losses *losses)
{
    if (definitions_count(definitions, DEF_CLOCK) < 2 || losses->fewest_clock_syncs == 2)
        return;
    if (losses->fewest_clock_syncs == 0)
        notice(
            "some hosts never synchronised their clocks, and are aligned only by the time of day");
    else
        notice("the hosts' clocks were synchronised in MPI_Init, to within %llu ns, but not at the "
               "end. Any drift between their system clocks since then is not corrected",
               (unsigned long long)losses->clock_error_ns);
}

void losses_report(const struct definitions *definitions, bool after_the_run)
{
    struct losses losses = losses_of(definitions);
    if (losses.cut_short)
        notice("the run was cut short. Regions that were still open are closed at the last known "
               "time, and marked papitrace::unfinished");
    if (after_the_run)
        report_ranks(definitions, lacks_journal, "the journal is missing, so there are no events");
    report_ranks(definitions, has_damaged_log,
                 "the journal's log is damaged, so names, counters or messages may be missing");
    report_ranks(
        definitions, has_only_copies,
        "the node-local windows are out of reach, so what came after their last copy is missing");
    report_ranks(definitions, has_uncounted_ends,
                 "regions that other threads had open at the end lack their last counts, and are "
                 "marked papitrace::unfinished. End the regions, or the threads, first");
    report_ranks(definitions, has_too_many_definitions,
                 "some records are left out, as OTF2 has room for only 3000000 different strings, "
                 "metrics or MPI objects in a process. Use integers for parameters that change");
    report_threads(definitions);
    report_clocks(definitions, &losses);
    if (losses.interrupted_calls > 0)
        notice("%llu events were dropped because they interrupted another papitrace call on the "
               "same thread, as a signal handler may",
               (unsigned long long)losses.interrupted_calls);
    if (losses.calls_after_stop > 0)
        notice("%llu regions began after recording had stopped, and are not in the trace",
               (unsigned long long)losses.calls_after_stop);
    if (losses.unknown_records > 0)
        notice("%llu records of unknown kinds were skipped. A newer papitrace may know them",
               (unsigned long long)losses.unknown_records);
}
