#include "commands/report/findings.h"

#include "analysis/crowding.h"
#include "base/text.h"
#include "commands/report/overhead.h"
#include "common/support.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

/* A share of the run below which a loss is not worth a sentence. */
#define NOTEWORTHY 0.03

enum {
    TELLING_SAMPLES = 20,
    THROTTLED_NAMED_MAX = 10
};

const struct wait_words wait_words[WAIT_KIND_COUNT] = {
    [WAIT_LATE_SENDER] = {"late_sender", "late sender", "for late senders"},
    [WAIT_COLLECTIVE] = {"collective", "collective", "in collectives"},
    [WAIT_OPENMP_BARRIER] = {"openmp_barrier", "OMP barrier", "in OpenMP barriers"}};

PRINTF_LIKE(2) static void add(struct findings_text *findings, const char *format, ...)
{
    va_list arguments;
    char *line = NULL;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    *PUSH(&findings->lines, char *) = must_have(length < 0 ? NULL : line);
}

static struct duration_text duration(const struct analysis *analysis, double ticks)
{
    return text_of_duration(trace_seconds(analysis->trace, ticks));
}

static bool find_hot_function(const struct analysis *analysis, struct findings_text *findings)
{
    const struct hot_function *hot = BUFFER_ITEMS(&analysis->hot_functions, struct hot_function);
    if (analysis->samples.count < TELLING_SAMPLES)
        return false;
    while (hot->function->kind == SAMPLE_OFF_CPU)
        hot++;
    bool has_name = hot->function->kind != SAMPLE_IN_KERNEL && hot->function->kind != SAMPLE_UNSEEN;
    add(findings, "Most CPU time goes to %.200s: %.0f%%.",
        has_name                                  ? hot->function->name
        : hot->function->kind == SAMPLE_IN_KERNEL ? "the kernel"
                                                  : "code that was not sampled",
        100 * (double)hot->function->self_ns / (double)analysis->samples.cpu_ns);
    return true;
}

/* Where regions cover little of the run, as in a program that marks none, its samples say more. */
static void find_hot_spot(const struct analysis *analysis, struct findings_text *findings,
                          const struct buffer *regions)
{
    const uint32_t *order = BUFFER_ITEMS(regions, uint32_t);
    double all = 0;
    for (size_t i = 0; i < BUFFER_COUNT(regions, uint32_t); i++)
        all += table_row(analysis, &analysis->by_region, order[i])[EXCLUSIVE].total;
    bool has_function = find_hot_function(analysis, findings);
    if (all <= 0 ||
        (has_function && trace_seconds(analysis->trace, all) <
                             analysis_seconds(analysis) * analysis->selection->rank_count / 2))
        return;
    double hottest = table_row(analysis, &analysis->by_region, order[0])[EXCLUSIVE].total;
    add(findings, "Most time goes to %.200s: %.0f%% of all time in regions.",
        trace_regions(analysis->trace)[order[0]].name, 100 * hottest / all);
}

static void find_imbalance(const struct analysis *analysis, struct findings_text *findings,
                           const struct buffer *regions)
{
    const struct statistic *worst = NULL;
    const char *name = "";
    double ranks = analysis->selection->rank_count;
    double worst_excess = NOTEWORTHY * analysis->efficiency.runtime;
    for (size_t i = 0; i < BUFFER_COUNT(regions, uint32_t); i++) {
        uint32_t id = BUFFER_ITEMS(regions, uint32_t)[i];
        const struct statistic *time = &table_row(analysis, &analysis->by_region, id)[EXCLUSIVE];
        if (!trace_regions(analysis->trace)[id].is_mpi &&
            !trace_regions(analysis->trace)[id].is_openmp_barrier &&
            time->maximum - time->total / ranks > worst_excess) {
            worst_excess = time->maximum - time->total / ranks;
            worst = time;
            name = trace_regions(analysis->trace)[id].name;
        }
    }
    if (worst)
        add(findings, "Load imbalance in %.200s: rank %u spends %s there, %.1f times the mean.",
            name, worst->busiest, duration(analysis, worst->maximum).text,
            worst->maximum * ranks / worst->total);
}

static void find_waits(const struct analysis *analysis, struct findings_text *findings,
                       enum wait_kind kind)
{
    double lost = (double)analysis->waits.ticks[kind];
    double available = analysis->efficiency.runtime * analysis->selection->rank_count;
    bool is_whole = kind == WAIT_OPENMP_BARRIER && analysis->uses_profile;
    if (lost <= NOTEWORTHY * available * (is_whole ? 1 : analysis->timeline_share))
        return;
    const struct wait *longest = BUFFER_ITEMS(&analysis->waits.list, struct wait);
    while (longest->kind != kind)
        longest++;
    struct buffer path = {0};
    analysis_path(analysis, longest->node, " > ", &path);
    char culprit[32] = "";
    if (longest->culprit != NONE)
        text_format(culprit, sizeof culprit, "for rank %u ", longest->culprit);
    add(findings, "%s is lost waiting %s%s; the largest part, %s, %sin %.300s.",
        duration(analysis, lost).text, wait_words[kind].phrase,
        is_whole ? "" : timeline_caveat(analysis).text,
        duration(analysis, (double)longest->ticks).text, culprit, (char *)path.data);
    buffer_release(&path);
}

static void find_blind_spots(const struct analysis *analysis, struct findings_text *findings,
                             const struct buffer *regions)
{
    bool polls = false;
    for (size_t i = 0; i < BUFFER_COUNT(regions, uint32_t); i++)
        polls |= trace_regions(analysis->trace)[BUFFER_ITEMS(regions, uint32_t)[i]].is_failed_polls;
    if (polls)
        add(findings, "Time spent polling counts as useful work, not as waiting. To measure it, "
                      "record with PAPITRACE_POLLS=all.");
    if (analysis->communication.unmatched > 0)
        add(findings,
            "%llu sends or receives have no partner in the trace, so waiting times may be off.",
            (unsigned long long)analysis->communication.unmatched);
    else if (analysis->trace->lacks_communication && analysis->selection->rank_count > 1 &&
             analysis->trace->gap_to == 0)
        add(findings, "The trace lacks some communication, so waiting times may be off.");
}

static void estimate_overhead(const struct analysis *analysis, struct findings_text *findings)
{
    double seconds = findings->overhead_seconds = overhead_seconds(analysis);
    if (seconds >= 0)
        add(findings, "The tracer's overhead is estimated at %s, %.1f%% of the threads' time.",
            text_of_duration(seconds).text,
            100 * seconds / trace_seconds(analysis->trace, (double)analysis->thread_ticks));
}

/* Whatever a list, a glob or a shell's quotes would trip over is matched by a question mark. */
static void append_as_glob(char *list, size_t size, const char *name)
{
    char glob[256];
    text_format(glob, sizeof glob, "%.200s%s", name, strlen(name) > 200 ? "\1" : "");
    for (char *letter = glob; *letter; letter++)
        if (*letter == '\1' && !letter[1])
            *letter = '*';
        else if (strchr(",;*[\\'\"", *letter) || (unsigned char)*letter < ' ' ||
                 (*letter == ' ' && (letter == glob || !letter[1])))
            *letter = '?';
    if (strlen(list) + strlen(glob) + 2 < size)
        text_append(list, size, "%s%s", list[0] ? "," : "", glob);
}

static void find_tiny_regions(const struct analysis *analysis, struct findings_text *findings,
                              const struct buffer *regions)
{
    double calls = 0;
    for (size_t i = 0; i < BUFFER_COUNT(regions, uint32_t); i++) {
        uint32_t id = BUFFER_ITEMS(regions, uint32_t)[i];
        if (!region_is_tiny(analysis, id) || !region_is_worth_excluding(analysis, id) ||
            region_recorded_calls(analysis, id) < (double)analysis->visits / 100)
            continue;
        calls += region_recorded_calls(analysis, id);
        append_as_glob(findings->exclude, sizeof findings->exclude,
                       trace_regions(analysis->trace)[id].written_name);
    }
    if (calls > 0)
        add(findings,
            "Tiny regions make up %.0f%% of all visits. Leave them out with: export "
            "PAPITRACE_EXCLUDE='%s'",
            100 * calls / (double)analysis->visits, findings->exclude);
}

static void find_throttled(const struct analysis *analysis, struct findings_text *findings)
{
    struct buffer regions = analysis_regions_by(analysis, CALLS);
    char names[THROTTLED_NAMED_MAX * 160] = "";
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&regions, uint32_t); i++) {
        uint32_t id = BUFFER_ITEMS(&regions, uint32_t)[i];
        if (analysis->throttled_calls[id] > 0 && count++ < THROTTLED_NAMED_MAX)
            text_append(names, sizeof names, "%s%.120s (%llu calls)", count > 1 ? ", " : "",
                        trace_regions(analysis->trace)[id].name,
                        (unsigned long long)analysis->throttled_calls[id]);
    }
    if (count > THROTTLED_NAMED_MAX)
        text_append(names, sizeof names, ", and %zu more that --format json lists",
                    count - THROTTLED_NAMED_MAX);
    if (count > 0)
        add(findings,
            "These calls were throttled, so they are counted but their time stays with their "
            "callers: %s.",
            names);
    buffer_release(&regions);
}

static void find_shared_cores(const struct analysis *analysis, struct findings_text *findings)
{
    struct crowding crowding = crowding_find(analysis);
    if (crowding.threads > 0)
        add(findings,
            "Ranks or threads share a core: on %.200s, about %.0f of them, with rank %u, ran on %u "
            "core%s (%.100s). Check the launcher's binding and the number of threads.",
            trace_host_of(analysis->trace, crowding.rank), crowding.threads, crowding.rank,
            crowding.core_count, crowding.core_count > 1 ? "s" : "", crowding.cores);
}

static void find_gap(const struct analysis *analysis, struct findings_text *findings)
{
    const struct trace *trace = analysis->trace;
    if (analysis->timeline_share < 1)
        add(findings, "The timeline leaves out %s to %s. %s%s.",
            duration(analysis, (double)(int64_t)(trace->gap_from - trace->start)).text,
            duration(analysis, (double)(int64_t)(trace->gap_to - trace->start)).text,
            analysis->uses_profile ? "Totals cover the whole run, and waits are those"
                                   : "With --from or --to, all figures are those",
            timeline_caveat(analysis).text);
}

struct findings_text findings_of(const struct analysis *analysis)
{
    struct findings_text findings = {0};
    const struct efficiency *efficiency = &analysis->efficiency;
    struct buffer regions = analysis_regions_by(analysis, EXCLUSIVE);
    find_gap(analysis, &findings);
    find_hot_spot(analysis, &findings, &regions);
    if (analysis->selection->rank_count > 1) {
        add(&findings,
            "Parallel efficiency is %.0f%%: load balance %.0f%% times communication efficiency "
            "%.0f%%.",
            100 * efficiency->parallel, 100 * efficiency->load_balance,
            100 * efficiency->communication);
        find_imbalance(analysis, &findings, &regions);
    }
    find_waits(analysis, &findings, WAIT_COLLECTIVE);
    find_waits(analysis, &findings, WAIT_LATE_SENDER);
    find_waits(analysis, &findings, WAIT_OPENMP_BARRIER);
    find_shared_cores(analysis, &findings);
    find_blind_spots(analysis, &findings, &regions);
    estimate_overhead(analysis, &findings);
    find_tiny_regions(analysis, &findings, &regions);
    find_throttled(analysis, &findings);
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->trace->notices, char *); i++)
        add(&findings, "The tracer noted: %s.", BUFFER_ITEMS(&analysis->trace->notices, char *)[i]);
    buffer_release(&regions);
    return findings;
}
