#include "commands/report/delays.h"

#include "base/text.h"
#include "commands/report/wording.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>

#define IMBALANCED 1.1 /* the busiest rank over the mean */
#define MOST 0.8
#define CULPRIT_SHARE 0.5
#define WAITER_SHARE 0.25

static const struct {
    const char *awaited, *advice;
} words[PATTERN_COUNT] = {
    [PATTERN_LATE_SENDER] = {"for a late sender",
                             "Send earlier, or move work from the sender to the receiver."},
    [PATTERN_WRONG_ORDER] =
        {"for messages in the wrong order",
         "Receive the messages in the order in which they come, as MPI_Waitany does."},
    [PATTERN_WINDOW_LOCK] = {"for a window's lock",
                             "Hold the lock more briefly, or take it shared."},
    [PATTERN_LATE_RECEIVER] =
        {"for a late receiver",
         "Post the receive earlier, or move work from the receiver to the sender."},
    [PATTERN_COLLECTIVE] =
        {"for the last to arrive",
         "Even out the work between two collectives, or synchronise less often."},
    [PATTERN_COMM_CREATION] = {"for the last to arrive",
                               "Make the communicator once, and before the uneven work."},
    [PATTERN_FENCE] =
        {"for the last to arrive",
         "Even out the work between two fences, or synchronise only with the ranks involved."},
    [PATTERN_OPENMP_BARRIER] = {"for other threads",
                                "Even out the threads' shares, as schedule(dynamic) does."},
    [PATTERN_OPENMP_IDLE] = {"for the next parallel region",
                             "Run this part in parallel too, or use fewer threads and more ranks."},
    [PATTERN_OPENMP_LOCK] = {"for a lock",
                             "Hold the lock more briefly, or use a reduction or an atomic."}};

#define CAUSES(analysis) BUFFER_ITEMS(&(analysis)->causes.list, struct cause)
#define CAUSE_COUNT(analysis) BUFFER_COUNT(&(analysis)->causes.list, struct cause)

double *delays_by_region(const struct analysis *analysis)
{
    double *costs = allocate(trace_count_regions(analysis->trace), sizeof *costs);
    for (const struct cause *cause = CAUSES(analysis), *end = cause + CAUSE_COUNT(analysis);
         cause < end; cause++)
        if (cause->node != NONE)
            costs[analysis_node_region(analysis, cause->node)] += cause->direct + cause->indirect;
    return costs;
}

static enum wait_pattern main_pattern(const struct wait_place *place)
{
    enum wait_pattern most = 0;
    for (enum wait_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        most = place->ticks[pattern] > place->ticks[most] ? pattern : most;
    return most;
}

static double waited_at(const struct wait_place *place)
{
    uint64_t ticks = 0;
    for (enum wait_pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
        ticks += place->ticks[pattern];
    return (double)ticks;
}

/* As in "Ranks 0-2 wait 3 s for a late sender in MPI_Recv (in halo, grid.c:12)". */
static struct phrase phrase_of_wait(const struct analysis *analysis, const struct wait_place *place,
                                    double ticks, struct finding *finding)
{
    enum wait_pattern pattern = main_pattern(place);
    bool are_threads = wait_patterns[pattern].kind == WAIT_OPENMP_BARRIER;
    struct buffer ranks = leading_ranks(analysis, &place->ranks, WAITER_SHARE);
    struct phrase phrase;
    text_format(phrase.text, sizeof phrase.text, "%s%s wait%s %s %s",
                are_threads ? "Threads of " : "", phrase_of_ranks(&ranks, !are_threads).text,
                are_threads || BUFFER_COUNT(&ranks, uint32_t) > 1 ? "" : "s",
                duration_of(analysis, ticks).text, words[pattern].awaited);
    if (pattern != PATTERN_OPENMP_IDLE)
        text_append(phrase.text, sizeof phrase.text, " in %s",
                    phrase_of_call(analysis, analysis_node_region(analysis, place->node),
                                   place->site, finding)
                        .text);
    buffer_release(&ranks);
    return phrase;
}

/* Where a region's delay cost most, among the places at which selected ranks waited; or NULL. */
static const struct wait_place *main_effect(const struct analysis *analysis, uint32_t region,
                                            double *ticks)
{
    double *sums = allocate(BUFFER_COUNT(&analysis->waits.places, struct wait_place), sizeof *sums);
    const struct wait_place *most = NULL;
    *ticks = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->causes.effects, struct effect); i++) {
        struct effect effect = BUFFER_ITEMS(&analysis->causes.effects, struct effect)[i];
        const struct wait_place *place = waits_place(&analysis->waits, effect.place);
        sums[effect.place] +=
            analysis_node_region(analysis, effect.node) == region ? effect.ticks : 0;
        if (fmin(sums[effect.place], waited_at(place)) > *ticks) {
            *ticks = fmin(sums[effect.place], waited_at(place));
            most = place;
        }
    }
    free(sums);
    return most;
}

/* What an even spread would save. Ranks that do different work of the same length lose nothing. */
static double excess_of(const struct analysis *analysis, const struct statistic *time)
{
    double ranks = analysis->selection->rank_count;
    double threads_of_rank = analysis->threads / ranks;
    return fmin((time->maximum - time->total / ranks) / threads_of_rank,
                analysis->efficiency.most_useful - analysis->efficiency.all_useful / ranks);
}

/* `places` is NULL, or says for each whether its causes count. */
static struct buffer culprits_of(const struct analysis *analysis, uint32_t region,
                                 const bool *places, uint32_t *late_site)
{
    struct buffer costs = {0};
    double largest = 0;
    for (const struct cause *cause = CAUSES(analysis), *end = cause + CAUSE_COUNT(analysis);
         cause < end; cause++) {
        if (analysis_node_region(analysis, cause->node) != region ||
            (places && !places[cause->place]))
            continue;
        *PUSH(&costs, struct rank_ticks) =
            (struct rank_ticks){cause->rank, cause->direct + cause->indirect};
        *late_site = cause->direct + cause->indirect > largest ? cause->late_site : *late_site;
        largest = fmax(largest, cause->direct + cause->indirect);
    }
    struct buffer ranks = leading_ranks(analysis, &costs, CULPRIT_SHARE);
    buffer_release(&costs);
    return ranks;
}

static void find_in_region(const struct analysis *analysis, uint32_t region, double cost,
                           struct buffer *findings)
{
    const struct statistic *time = &table_row(analysis, &analysis->by_region, region)[EXCLUSIVE];
    double delay = cost / analysis->threads;
    double excess = excess_of(analysis, time);
    bool delays = is_noteworthy(analysis, delay, analysis->timeline_share);
    if (!delays && !is_noteworthy(analysis, excess, 1))
        return;
    struct finding finding = {.ticks = fmax(delay, excess)};
    struct phrase name = phrase_of_region(analysis, region, &finding);
    double waited;
    const struct wait_place *place = delays ? main_effect(analysis, region, &waited) : NULL;
    enum wait_pattern pattern = place ? main_pattern(place) : PATTERN_COLLECTIVE;
    struct phrase effect = {""};
    if (place)
        text_format(effect.text, sizeof effect.text, " %s%s.",
                    phrase_of_wait(analysis, place, waited, NULL).text,
                    timeline_caveat(analysis).text);
    if (place && waited < MOST * cost)
        text_append(effect.text, sizeof effect.text, " In all it causes %s of waiting.",
                    duration_of(analysis, cost).text);

    double ratio = time->maximum * analysis->selection->rank_count / time->total;
    if (delays)
        finding.ranks = culprits_of(analysis, region, NULL, &(uint32_t){0});
    if (ratio >= IMBALANCED && (!delays || excess >= delay / 2)) {
        if (!delays)
            *PUSH(&finding.ranks, uint32_t) = time->busiest;
        finding.kind = "imbalance";
        finding.text = formatted(
            "Load imbalance in %s: rank %u spends %s there, %.1f times the mean.%s Give %s "
            "less of this work.",
            name.text, time->busiest, duration_of(analysis, time->maximum).text, ratio, effect.text,
            phrase_of_ranks(&finding.ranks, false).text);
    } else if (delays) {
        finding.kind = wait_patterns[pattern].key;
        finding.text = formatted("%s on %s holds others up.%s %s", name.text,
                                 phrase_of_ranks(&finding.ranks, false).text, effect.text,
                                 words[pattern].advice);
    } else {
        return;
    }
    findings_add(analysis, findings, finding);
}

static bool has_rank(const struct buffer *ranks, uint32_t rank)
{
    for (size_t i = 0; i < BUFFER_COUNT(ranks, uint32_t); i++)
        if (BUFFER_ITEMS(ranks, uint32_t)[i] == rank)
            return true;
    return false;
}

/* Samples say what no region does: the function that the late ranks have most in excess. */
static struct phrase phrase_of_samples(const struct analysis *analysis,
                                       const struct finding *finding)
{
    const struct function *suspect = NULL;
    double most = 0.25e9 * trace_seconds(analysis->trace, finding->ticks);
    for (uint32_t i = 0; i < samples_count_functions(&analysis->samples); i++) {
        const struct function *function = samples_function(&analysis->samples, i);
        double excess =
            (double)function->most_ns - (double)function->self_ns / analysis->selection->rank_count;
        if (excess > most && function->binary[0] && !function->is_mpi &&
            has_rank(&finding->ranks, function->busiest)) {
            most = excess;
            suspect = function;
        }
    }
    struct phrase phrase = {""};
    if (suspect)
        text_format(phrase.text, sizeof phrase.text,
                    " Rank %u spends %s more than the mean in %.200s.", suspect->busiest,
                    text_of_duration(most / 1e9).text, short_name(suspect->name));
    return phrase;
}

static void find_at_place(const struct analysis *analysis, const struct wait_place *place,
                          const bool *only_it, double delay, struct buffer *findings)
{
    uint32_t late_site = NONE;
    struct finding finding = {wait_patterns[main_pattern(place)].key, .ticks = delay,
                              .ranks = culprits_of(analysis, OUTSIDE_REGIONS, only_it, &late_site)};
    struct phrase wait = phrase_of_wait(analysis, place, waited_at(place), &finding);
    struct phrase blame = {"The cause is"};
    struct phrase before = {""};
    if (delay * analysis->threads < MOST * waited_at(place))
        text_format(blame.text, sizeof blame.text, "%s of that is due to",
                    duration_of(analysis, delay * analysis->threads).text);
    if (late_site != NONE && late_site != place->site)
        text_format(before.text, sizeof before.text, ", before %s",
                    phrase_of_call(analysis, NONE, late_site, NULL).text);
    finding.text = formatted(
        "%s%s. %s work outside any region on %s%s.%s %s", wait.text, timeline_caveat(analysis).text,
        blame.text, phrase_of_ranks(&finding.ranks, false).text, before.text,
        phrase_of_samples(analysis, &finding).text, words[main_pattern(place)].advice);
    findings_add(analysis, findings, finding);
}

/* What is too scattered for a finding at any one place, or has caused no wait in the timeline. */
static void find_rest_outside(const struct analysis *analysis, const bool *places, double delay,
                              double reported, struct buffer *findings)
{
    double excess = excess_of(analysis, &analysis->outside) * analysis->threads /
                        analysis->selection->rank_count -
                    reported;
    bool delays = is_noteworthy(analysis, delay, analysis->timeline_share) && delay >= excess;
    if (!delays && !is_noteworthy(analysis, excess, 1))
        return;
    struct finding finding = {"imbalance", .ticks = delays ? delay : excess,
                              .where = analysis_region_name(analysis, OUTSIDE_REGIONS)};
    struct phrase amount;
    if (delays) {
        finding.ranks = culprits_of(analysis, OUTSIDE_REGIONS, places, &(uint32_t){0});
        text_format(amount.text, sizeof amount.text, "causes %s of waiting in %s calls%s",
                    duration_of(analysis, delay * analysis->threads).text,
                    reported > 0 ? "other" : "several", timeline_caveat(analysis).text);
    } else {
        *PUSH(&finding.ranks, uint32_t) = analysis->outside.busiest;
        text_format(amount.text, sizeof amount.text, "takes %s, %.1f times the mean",
                    duration_of(analysis, analysis->outside.maximum).text,
                    analysis->outside.maximum * analysis->selection->rank_count /
                        analysis->outside.total);
    }
    finding.text = formatted(
        "Load imbalance outside any region: the work of %s %s.%s Even it out; marking regions "
        "would show where.",
        phrase_of_ranks(&finding.ranks, false).text, amount.text,
        phrase_of_samples(analysis, &finding).text);
    findings_add(analysis, findings, finding);
}

static void find_outside(const struct analysis *analysis, struct buffer *findings)
{
    size_t count = BUFFER_COUNT(&analysis->waits.places, struct wait_place);
    double *delays = allocate(count, sizeof *delays);
    bool *only_one = allocate(count, sizeof *only_one);
    bool *is_rest = allocate(count, sizeof *is_rest);
    double rest = 0;
    double reported = 0;
    for (const struct cause *cause = CAUSES(analysis), *end = cause + CAUSE_COUNT(analysis);
         cause < end; cause++)
        if (cause->node == NONE)
            delays[cause->place] += (cause->direct + cause->indirect) / analysis->threads;
    for (uint32_t index = 0; index < count; index++) {
        const struct wait_place *place = waits_place(&analysis->waits, index);
        is_rest[index] = place->ranks.size == 0 ||
                         !is_noteworthy(analysis, delays[index], analysis->timeline_share);
        *(is_rest[index] ? &rest : &reported) += delays[index];
        only_one[index] = true;
        if (!is_rest[index])
            find_at_place(analysis, place, only_one, delays[index], findings);
        only_one[index] = false;
    }
    find_rest_outside(analysis, is_rest, rest, reported, findings);
    free(is_rest);
    free(only_one);
    free(delays);
}

/* MPI's calls and those on files have findings of their own. */
void delays_find(const struct analysis *analysis, struct buffer *findings)
{
    double *costs = delays_by_region(analysis);
    for (uint32_t index = 0; index < trace_count_regions(analysis->trace); index++) {
        const struct region *region = &trace_regions(analysis->trace)[index];
        bool has_time =
            costs[index] > 0 || table_row(analysis, &analysis->by_region, index)->ranks > 0;
        if (has_time && !region->is_mpi && !region->is_file_call && !region->is_openmp_barrier)
            find_in_region(analysis, index, costs[index], findings);
    }
    free(costs);
    find_outside(analysis, findings);
}
