/* The report as a filter file that leaves out what is tiny or was throttled. */
#include "commands/report/formats.h"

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

void report_as_filter(const struct report *report)
{
    const struct analysis *analysis = report->analysis;
    puts("SCOREP_REGION_NAMES_BEGIN");
    for (size_t i = 0; i < BUFFER_COUNT(&report->regions, uint32_t); i++) {
        uint32_t region = BUFFER_ITEMS(&report->regions, uint32_t)[i];
        if (trace_regions(analysis->trace)[region].is_openmp ||
            !region_is_worth_excluding(analysis, region))
            continue;
        fputs("  EXCLUDE ", stdout);
        print_pattern(trace_regions(analysis->trace)[region].written_name);
        printf("  # %.0f calls\n", table_row(analysis, &analysis->by_region, region)[CALLS].total);
    }
    puts("SCOREP_REGION_NAMES_END");
}
