/* The report as a filter file that leaves out what is tiny or was throttled. */
#include "commands/report/formats.h"

#include "base/text.h"
#include "commands/report/overhead.h"
#include "common/support.h"

#include <string.h>

/* The first backslash keeps a name from being taken for a keyword. */
static void print_pattern(const char *name)
{
    for (const char *letter = name; *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == '\x7f')
            putchar('?');
        else
            printf(strchr(" #*?[\\\"'", *letter) || (*letter == ',' && !letter[1]) ||
                           (letter == name && *letter >= 'A' && *letter <= 'Z')
                       ? "\\%c"
                       : "%c",
                   *letter);
    }
}

static bool can_be_filtered(const struct analysis *analysis, uint32_t id)
{
    const struct region *region = &trace_regions(analysis->trace)[id];
    return !region->is_mpi && !region->is_openmp && !region->is_failed_polls &&
           !region->is_throttled_calls;
}

static double calls_of(const struct analysis *analysis, uint32_t region)
{
    return table_row(analysis, &analysis->by_region, region)[CALLS].total;
}

static uint32_t most_called(const struct analysis *analysis)
{
    uint32_t found = NONE;
    struct buffer regions = analysis_regions_by(analysis, CALLS);
    for (size_t i = 0; i < BUFFER_COUNT(&regions, uint32_t) && found == NONE; i++)
        if (can_be_filtered(analysis, BUFFER_ITEMS(&regions, uint32_t)[i]))
            found = BUFFER_ITEMS(&regions, uint32_t)[i];
    buffer_release(&regions);
    return found;
}

/* What keeps the most likely candidate out of the filter. */
static void explain_region(const struct analysis *analysis, uint32_t region, char *out, size_t size)
{
    if (region_is_worth_excluding(analysis, region)) {
        text_format(out, size, "is beyond --top");
    } else if (region_is_dispensable(analysis, region)) {
        text_format(out, size, "is tiny, but a function of the same name is not");
    } else if (calls_of(analysis, region) < TINY_CALLS) {
        text_format(out, size, "has %.0f visits, and a tiny region has at least %d",
                    calls_of(analysis, region), TINY_CALLS);
    } else {
        text_format(out, size, "takes %s a visit, and a tiny region at most %s",
                    text_of_duration(region_own_visit_seconds(analysis, region)).text,
                    text_of_duration(TINY_SECONDS).text);
        if (analysis->long_visits[region] > 0 && region_is_rarely_long(analysis, region) &&
            analysis_find_counter(analysis->trace, "task-clock") == NONE)
            text_append(out, size,
                        ". Only %llu visits are long. If a busy machine held those up, add "
                        "task-clock to PAPITRACE_EVENTS",
                        (unsigned long long)analysis->long_visits[region]);
    }
}

/* The filter usually goes to a file, so this goes to standard error. */
static void explain_empty_filter(const struct analysis *analysis)
{
    uint32_t region = most_called(analysis);
    if (region == NONE) {
        fail("the filter is empty: it applies to functions and marked regions, and the trace has "
             "none. PAPITRACE_EXCLUDE can leave out MPI calls");
        return;
    }
    char reason[256];
    explain_region(analysis, region, reason, sizeof reason);
    fail("the filter is empty: the most visited region, %.200s, %s",
         trace_regions(analysis->trace)[region].name, reason);
}

void report_as_filter(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    bool is_empty = true;
    puts("SCOREP_REGION_NAMES_BEGIN");
    for (size_t i = 0; i < report_count_regions(report); i++) {
        uint32_t region = BUFFER_ITEMS(&report->regions, uint32_t)[i];
        if (!can_be_filtered(analysis, region) || !region_is_worth_excluding(analysis, region))
            continue;
        fputs("  EXCLUDE ", stdout);
        print_pattern(trace_regions(analysis->trace)[region].written_name);
        printf("  # %.0f calls\n", calls_of(analysis, region));
        is_empty = false;
    }
    puts("SCOREP_REGION_NAMES_END");
    if (is_empty)
        explain_empty_filter(analysis);
}
