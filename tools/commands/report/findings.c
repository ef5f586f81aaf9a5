#include "commands/report/findings.h"

#include "analysis/crowding.h"
#include "base/text.h"
#include "commands/report/delays.h"
#include "commands/report/overhead.h"
#include "commands/report/wording.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>

/* Some moving of data is the price of any run, so it must take twice as much to be a finding. */
#define UNAVOIDABLE 2
#define SHORT_SECONDS 20e-6

enum {
    SMALL_BYTES = 16 * 1024
};

static uint32_t main_site_of(const struct analysis *analysis, uint32_t region)
{
    uint32_t most = NONE;
    double longest = 0;
    for (uint32_t index = 0; index < BUFFER_COUNT(&analysis->call_sites.list, struct call_site);
         index++) {
        const struct call_site *site = call_site_at(&analysis->call_sites, index);
        if (site->region == region && (double)site->ticks - (double)site->waiting_ticks > longest) {
            longest = (double)site->ticks - (double)site->waiting_ticks;
            most = index;
        }
    }
    return most;
}

static void find_in_call(const struct analysis *analysis, uint32_t region, double ticks,
                         double cost, struct buffer *findings)
{
    const struct statistic *row = table_row(analysis, &analysis->by_region, region);
    struct finding finding = {"communication", .ticks = (ticks + cost) / analysis->threads};
    if (!is_noteworthy(analysis, finding.ticks, UNAVOIDABLE) || row[CALLS].total == 0)
        return;
    double mean = ticks / row[CALLS].total;
    *PUSH(&finding.ranks, uint32_t) = row[EXCLUSIVE].busiest;
    const char *name = analysis_region_name(analysis, region);

    /* Some waits in these are not told apart from their work. */
    bool synchronises =
        text_starts_with_nocase(name, "MPI_Win_") || text_starts_with_nocase(name, "MPI_Comm_");
    struct phrase besides = {""};
    if (analysis->timeline_share < 1)
        text_append(besides.text, sizeof besides.text,
                    ", with the waiting that the timeline leaves out");
    else if (!synchronises)
        text_append(besides.text, sizeof besides.text, " without waiting");
    if (cost > ticks / 10)
        text_append(besides.text, sizeof besides.text, ", and causes %s of waiting",
                    duration_of(analysis, cost).text);
    finding.text = formatted(
        "%s takes %s in %s call%s%s. Rank %u has the most, and the costliest place is %s. %s", name,
        duration_of(analysis, ticks).text, text_of_count(row[CALLS].total).text,
        row[CALLS].total == 1 ? "" : "s", besides.text, row[EXCLUSIVE].busiest,
        phrase_of_call(analysis, region, main_site_of(analysis, region), &finding).text,
        synchronises ? "Call it less often."
        : trace_seconds(analysis->trace, mean) < SHORT_SECONDS
            ? "Each is short, so make fewer and larger ones."
            : "Send less, or overlap the transfer with work.");
    findings_add(analysis, findings, finding);
}

static void find_communication(const struct analysis *analysis, const double *costs,
                               struct buffer *findings)
{
    uint32_t count = trace_count_regions(analysis->trace);
    double *waited = allocate(count, sizeof *waited);
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->waits.list, struct wait); i++) {
        const struct wait *wait = &BUFFER_ITEMS(&analysis->waits.list, struct wait)[i];
        if (wait->node != NONE && wait->pattern != PATTERN_OPENMP_IDLE)
            waited[analysis_node(analysis, wait->node)->region] += (double)wait->ticks;
    }
    for (uint32_t index = 0; index < count; index++) {
        const struct region *region = &trace_regions(analysis->trace)[index];
        double ticks =
            table_row(analysis, &analysis->by_region, index)[EXCLUSIVE].total - waited[index];
        if (region->is_mpi && !region->is_file_call && !region_is_start_or_end(region) && ticks > 0)
            find_in_call(analysis, index, ticks, costs[index], findings);
    }
    free(waited);
}

static void find_files(const struct analysis *analysis, const double *costs,
                       struct buffer *findings)
{
    const struct used_file *files = BUFFER_ITEMS(&analysis->file_usage.files, struct used_file);
    double ticks = 0;
    double cost = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->file_usage.files, struct used_file); i++)
        ticks += (double)files[i].total.ticks;
    for (uint32_t region = 0; region < trace_count_regions(analysis->trace); region++)
        cost += trace_regions(analysis->trace)[region].is_file_call ? costs[region] : 0;
    struct finding finding = {"files", .ticks = (ticks + cost) / analysis->threads};
    if (ticks == 0 || !is_noteworthy(analysis, finding.ticks, UNAVOIDABLE))
        return;
    struct buffer times = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&files->ranks, struct rank_figures); i++) {
        const struct rank_figures *rank = &BUFFER_ITEMS(&files->ranks, struct rank_figures)[i];
        *PUSH(&times, struct rank_ticks) =
            (struct rank_ticks){rank->rank, (double)rank->figures.ticks};
    }
    finding.ranks = leading_ranks(analysis, &times, 0.5);
    finding.where = files->path;
    uint64_t transfers = files->total.calls[ACTION_READ] + files->total.calls[ACTION_WRITE];
    uint64_t mean = (files->total.bytes_read + files->total.bytes_written) / MAX_OF(transfers, 1U);
    char size[SIZE_TEXT_MAX];
    finding.text = formatted(
        "File I/O takes %s. The most, %s, goes to %.300s on %s, in %s transfers of %s on average. "
        "%s",
        duration_of(analysis, ticks).text, duration_of(analysis, (double)files->total.ticks).text,
        files->path, phrase_of_ranks(&finding.ranks, false).text,
        text_of_count((double)transfers).text, text_of_size(size, mean),
        mean < SMALL_BYTES ? "Read and write in larger pieces, or less often."
                           : "Do it less often, from more ranks, or on faster storage.");
    findings_add(analysis, findings, finding);
    buffer_release(&times);
}

static void find_slow_start(const struct analysis *analysis, struct buffer *findings)
{
    double ticks = analysis->start_and_end;
    if (analysis_is_mostly_start_and_end(analysis))
        findings_add(analysis, findings,
                     (struct finding){
                         "start_up",
                         formatted("Starting and ending MPI take %s on the average rank. Do more "
                                   "work in each launch, or ask why MPI starts slowly here.",
                                   duration_of(analysis, ticks).text),
                         ticks, .where = "MPI_Init"});
}

static void find_tiny_regions(const struct analysis *analysis, struct buffer *findings)
{
    struct tiny_regions tiny = tiny_regions_of(analysis);
    double seconds = overhead_seconds(analysis) * tiny.share / analysis->threads;
    double ticks = seconds * (double)analysis->trace->ticks_per_second;
    if (is_noteworthy(analysis, ticks, 1))
        findings_add(
            analysis, findings,
            (struct finding){
                "overhead",
                formatted("Tracing slows the run, as tiny regions make up %.0f%% of all visits. "
                          "Leave them out with the setting in the notes.",
                          100 * tiny.share),
                .ticks = ticks});
}

static void find_shared_cores(const struct analysis *analysis, struct buffer *findings)
{
    struct crowding crowding = crowding_find(analysis);
    if (crowding.threads == 0)
        return;
    struct finding finding = {"shared_cores", .ticks = NAN};
    *PUSH(&finding.ranks, uint32_t) = crowding.rank;
    finding.text = formatted(
        "Ranks or threads share a core: on %.200s, about %.0f of them, with rank %u, ran on %u "
        "core%s (%.100s). Check the launcher's binding and the number of threads.",
        trace_host_of(analysis->trace, crowding.rank), crowding.threads, crowding.rank,
        crowding.core_count, crowding.core_count > 1 ? "s" : "", crowding.cores);
    findings_add(analysis, findings, finding);
}

static int by_saving(const void *a, const void *b)
{
    const struct finding *first = a;
    const struct finding *second = b;
    if (first->ticks != second->ticks)
        return first->ticks > second->ticks ? -1 : 1;
    return strcmp(first->text, second->text);
}

/* Shared cores can be behind any of the others, so that finding always gets a place: the last. */
struct buffer findings_of(const struct analysis *analysis)
{
    struct buffer findings = {0};
    struct buffer crowded = {0};
    if (analysis->threads == 0)
        return findings;
    double *costs = delays_by_region(analysis);
    delays_find(analysis, &findings);
    find_shared_cores(analysis, &crowded);

    /* Time in MPI may be no transfer, but time without a core, or waiting for what the trace lacks.
     */
    if (crowded.size == 0 && !analysis->trace->lacks_events &&
        (analysis->timeline_share == 1 || findings.size == 0))
        find_communication(analysis, costs, &findings);
    find_files(analysis, costs, &findings);
    find_slow_start(analysis, &findings);
    find_tiny_regions(analysis, &findings);
    SORT(&findings, struct finding, by_saving);
    findings.size = MIN_OF(findings.size, FINDINGS_MAX * sizeof(struct finding) - crowded.size);
    if (crowded.size > 0)
        *PUSH(&findings, struct finding) = *BUFFER_ITEMS(&crowded, struct finding);
    buffer_release(&crowded);
    free(costs);
    return findings;
}
