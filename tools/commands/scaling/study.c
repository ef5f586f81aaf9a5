#include "commands/scaling/study.h"

#include "analysis/analysis.h"
#include "analysis/trace_file.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

#define STOPPED_EFFICIENCY 0.7
#define LEAST_LOSS 0.01 /* of the largest run */

const struct figure_words figure_words[FIGURE_COUNT] = {
    [FIGURE_RANKS] = {"ranks", "ranks"},
    [FIGURE_THREADS] = {"threads", "threads"},
    [FIGURE_SECONDS] = {"seconds", "whole run"},
    [FIGURE_WORKING_SECONDS] = {"working_seconds", "without start-up"},
    [FIGURE_SPEED_UP] = {"speed_up", "speed-up"},
    [FIGURE_IDEAL_SPEED_UP] = {"ideal_speed_up", "ideal speed-up"},
    [FIGURE_GLOBAL] = {"global_efficiency", "global efficiency"},
    [FIGURE_COMPUTATION] = {"computation_scalability", "computation scalability"},
    [FIGURE_PARALLEL] = {"parallel_efficiency", "parallel efficiency"},
    [FIGURE_LOAD_BALANCE] = {"load_balance", "load balance"},
    [FIGURE_COMMUNICATION] = {"communication_efficiency", "communication efficiency"}};

struct figure_text text_of_figure(const struct scaled_run *run, enum figure figure)
{
    struct figure_text out = {"-"};
    double value = run->figures[figure];
    if (!isfinite(value))
        return out;
    if (figure == FIGURE_SECONDS || figure == FIGURE_WORKING_SECONDS)
        text_format(out.text, sizeof out.text, "%s", text_of_duration(value).text);
    else if (figure >= FIGURE_GLOBAL)
        text_format(out.text, sizeof out.text, "%.0f%%", 100 * value);
    else
        text_format(out.text, sizeof out.text, "%.*f", figure <= FIGURE_THREADS ? 0 : 2, value);
    return out;
}

struct collection {
    size_t runs, sampled_runs;
    struct buffer parts;
    struct map positions;
};

static void add_part(struct collection *all, const char *name, bool is_function, size_t run,
                     double seconds)
{
    struct scaled_part *part = FIND_OR_ADD(&all->parts, &all->positions,
                                           hash_text(name) + is_function, struct scaled_part);
    if (!part->name)
        *part =
            (struct scaled_part){name, is_function, .seconds = allocate(all->runs, sizeof(double))};
    part->seconds[run] += seconds;
}

/* A mean over all threads would make serial work look as if it scaled. So a region has its time on
 * the busiest rank's mean thread, or on the critical path if that is more. */
static void add_parts(struct collection *all, const struct analysis *analysis, size_t run)
{
    const struct trace *trace = analysis->trace;
    double share_of_rank = (double)analysis->selection->rank_count / analysis->threads;
    double *ticks = allocate(trace_count_regions(trace), sizeof *ticks);
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->critical_path, struct critical_part); i++) {
        const struct critical_part *part =
            &BUFFER_ITEMS(&analysis->critical_path, struct critical_part)[i];
        if (part->region < IN_GAP)
            ticks[part->region] = part->ticks;
    }
    for (uint32_t region = 0; region < trace_count_regions(trace); region++) {
        double busiest = table_row(analysis, &analysis->by_region, region)[EXCLUSIVE].maximum;
        if (!region_is_start_or_end(&trace_regions(trace)[region]))
            add_part(all, trace_regions(trace)[region].name, false, run,
                     trace_seconds(trace, fmax(busiest * share_of_rank, ticks[region])));
    }
    free(ticks);
    add_part(all, analysis_region_name(analysis, OUTSIDE_REGIONS), false, run,
             trace_seconds(trace, analysis->outside.maximum));
    all->sampled_runs += analysis->samples.count > 0;
    for (uint32_t index = 0; index < samples_count_functions(&analysis->samples); index++) {
        const struct function *function = samples_function(&analysis->samples, index);
        if (function->binary[0] && !function->is_mpi)
            add_part(all, function->name, true, run,
                     (double)function->most_ns / 1e9 * share_of_rank);
    }
}

static struct scaled_run read_run(struct collection *all, const char *path, size_t given)
{
    struct selection selection = {0};
    struct analysis analysis = {.trace = trace_open(path), .selection = &selection};
    const struct efficiency *efficiency = &analysis.efficiency;
    selection_resolve(&selection, analysis.trace);
    analysis_run(&analysis);
    if (analysis.threads == 0 || analysis_ticks(&analysis) == 0)
        exit(fail("%s has no events, and so no run time. Leave it out", path));
    if (analysis.trace->lacks_events)
        fail("note: %s lacks events, so its run may have taken longer", path);
    add_parts(all, &analysis, given);

    /* Without MPI, samples may show more of the run than its regions do. */
    bool has_mpi = analysis.start_and_end > 0;
    double working = has_mpi ? efficiency->runtime : analysis_ticks(&analysis);
    return (struct scaled_run){path,
                               given,
                               trace_seconds(analysis.trace, working) * efficiency->parallel,
                               {[FIGURE_RANKS] = selection.rank_count,
                                [FIGURE_THREADS] = analysis.threads,
                                [FIGURE_SECONDS] = analysis_seconds(&analysis),
                                [FIGURE_WORKING_SECONDS] = trace_seconds(analysis.trace, working),
                                [FIGURE_PARALLEL] = efficiency->parallel,
                                [FIGURE_LOAD_BALANCE] = efficiency->load_balance,
                                [FIGURE_COMMUNICATION] = efficiency->communication}};
}

static int by_size(const void *a, const void *b)
{
    const struct scaled_run *first = a;
    const struct scaled_run *second = b;
    if (first->figures[FIGURE_THREADS] != second->figures[FIGURE_THREADS])
        return first->figures[FIGURE_THREADS] < second->figures[FIGURE_THREADS] ? -1 : 1;
    return first->given < second->given ? -1 : 1;
}

/* How many times quicker than in the smallest run a thread's work should be. */
static double ideal_gain(const struct study *study, const struct scaled_run *run)
{
    return study->is_weak ? 1 : run->figures[FIGURE_IDEAL_SPEED_UP];
}

/* In weak scaling the speed-up counts the added work too. */
static void compare_runs(struct study *study)
{
    const struct scaled_run *base = study->runs;
    for (struct scaled_run *run = study->runs; run < study->runs + study->count; run++) {
        double *figures = run->figures;
        figures[FIGURE_IDEAL_SPEED_UP] = figures[FIGURE_THREADS] / base->figures[FIGURE_THREADS];
        double gain = base->figures[FIGURE_WORKING_SECONDS] / figures[FIGURE_WORKING_SECONDS];
        figures[FIGURE_SPEED_UP] = gain / ideal_gain(study, run) * figures[FIGURE_IDEAL_SPEED_UP];
        figures[FIGURE_COMPUTATION] =
            base->useful_seconds / run->useful_seconds / ideal_gain(study, run);
        figures[FIGURE_GLOBAL] = figures[FIGURE_COMPUTATION] * figures[FIGURE_PARALLEL];
    }
}

static bool stops_scaling(const struct study *study, struct scaled_part *part)
{
    const struct scaled_run *largest = &study->runs[study->count - 1];
    double first = part->seconds[study->runs->given];
    part->lost = part->seconds[largest->given] - first / ideal_gain(study, largest);
    for (const struct scaled_run *run = largest;
         run > study->runs &&
         first / ideal_gain(study, run) < STOPPED_EFFICIENCY * part->seconds[run->given];
         run--)
        part->stops_at = run->figures[FIGURE_THREADS];
    return part->stops_at > 0 &&
           part->lost >= LEAST_LOSS * largest->figures[FIGURE_WORKING_SECONDS];
}

static int by_loss(const void *a, const void *b)
{
    const struct scaled_part *first = a;
    const struct scaled_part *second = b;
    if (first->lost != second->lost)
        return first->lost > second->lost ? -1 : 1;
    return strcmp(first->name, second->name);
}

struct study study_runs(char *const *traces, size_t count, bool is_weak)
{
    struct study study = {is_weak, allocate(count, sizeof *study.runs), count, {0}};
    struct collection all = {.runs = count};
    for (size_t i = 0; i < count; i++)
        study.runs[i] = read_run(&all, traces[i], i);
    qsort(study.runs, count, sizeof *study.runs, by_size);
    compare_runs(&study);
    for (size_t i = 0; i < BUFFER_COUNT(&all.parts, struct scaled_part); i++) {
        struct scaled_part part = BUFFER_ITEMS(&all.parts, struct scaled_part)[i];
        if ((!part.is_function || all.sampled_runs == count) && stops_scaling(&study, &part))
            *PUSH(&study.parts, struct scaled_part) = part;
        else
            free(part.seconds);
    }
    SORT(&study.parts, struct scaled_part, by_loss);
    buffer_release(&all.parts);
    map_release(&all.positions);
    return study;
}
