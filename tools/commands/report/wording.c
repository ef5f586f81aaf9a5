#include "commands/report/wording.h"

#include "base/text.h"
#include "common/terminal.h"
#include "job/rank_list.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_SECONDS 1e-3

struct duration_text duration_of(const struct analysis *analysis, double ticks)
{
    return text_of_duration(trace_seconds(analysis->trace, ticks));
}

bool is_noteworthy(const struct analysis *analysis, double ticks, double share)
{
    double working = analysis_ticks(analysis) - analysis->start_and_end;
    return ticks > NOTEWORTHY * share * working &&
           trace_seconds(analysis->trace, ticks) >= LEAST_SECONDS;
}

static void make_subject(struct finding *finding, const char *where, const char *file,
                         uint32_t line)
{
    if (!finding)
        return;
    finding->where = where;
    finding->file = line > 0 ? file : "";
    finding->line = line;
}

struct phrase phrase_of_region(const struct analysis *analysis, uint32_t index,
                               struct finding *finding)
{
    struct phrase phrase;
    text_format(phrase.text, sizeof phrase.text, "%.200s",
                short_name(analysis_region_name(analysis, index)));
    if (index == OUTSIDE_REGIONS)
        return phrase;
    const struct region *region = &trace_regions(analysis->trace)[index];
    bool has_line = region->source[0] && !region->is_mpi;
    make_subject(finding, region->name, region->source, has_line ? region->line : 0);
    if (has_line && !region->is_openmp)
        text_format(phrase.text, sizeof phrase.text, "%.200s (%.100s:%u)",
                    short_name(region->written_name), basename(region->source), region->line);
    return phrase;
}

struct phrase phrase_of_call(const struct analysis *analysis, uint32_t region, uint32_t index,
                             struct finding *finding)
{
    if (index == NONE)
        return phrase_of_region(analysis, region, finding);
    const struct call_site *site = call_site_at(&analysis->call_sites, index);
    const char *call = analysis_region_name(analysis, site->region);
    struct phrase phrase;
    make_subject(finding, call, site->file, site->line);
    text_format(phrase.text, sizeof phrase.text, "%.100s (in %.200s", call,
                short_name(site->function));
    if (site->line > 0)
        text_append(phrase.text, sizeof phrase.text, ", %.100s:%u", basename(site->file),
                    site->line);
    text_append(phrase.text, sizeof phrase.text, ")");
    return phrase;
}

struct buffer leading_ranks(const struct analysis *analysis, const struct buffer *list,
                            double share)
{
    uint32_t count = trace_count_processes(analysis->trace);
    double *sums = allocate(count, sizeof *sums);
    double most = 0;
    for (size_t i = 0; i < BUFFER_COUNT(list, struct rank_ticks); i++) {
        struct rank_ticks one = BUFFER_ITEMS(list, struct rank_ticks)[i];
        sums[one.rank] += one.ticks;
        most = fmax(most, sums[one.rank]);
    }
    struct buffer ranks = {0};
    for (uint32_t rank = 0; rank < count; rank++)
        if (sums[rank] > 0 && sums[rank] >= share * most)
            *PUSH(&ranks, uint32_t) = rank;
    free(sums);
    return ranks;
}

struct phrase phrase_of_ranks(const struct buffer *ranks, bool starts_sentence)
{
    struct rank_list list = {0};
    struct phrase phrase;
    for (size_t i = 0; i < BUFFER_COUNT(ranks, uint32_t); i++)
        rank_list_add(&list, BUFFER_ITEMS(ranks, uint32_t)[i]);
    rank_list_text(&list, phrase.text);
    if (starts_sentence)
        phrase.text[0] = text_upper(phrase.text[0]);
    return phrase;
}

void findings_add(const struct analysis *analysis, struct buffer *findings, struct finding finding)
{
    if (!isnan(finding.ticks)) {
        char *text = finding.text;
        finding.text = formatted("%s That could save up to %s, %.0f%% of the run.", text,
                                 duration_of(analysis, finding.ticks).text,
                                 100 * analysis_share(analysis, finding.ticks * analysis->threads));
        free(text);
    }
    finding.where = finding.where ? finding.where : "";
    finding.file = finding.file ? finding.file : "";
    *PUSH(findings, struct finding) = finding;
}
