#include "commands/report/whole_run.h"

#include "analysis/course.h"
#include "base/text.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>

enum {
    TEXT_BINS = 8
};

static const char *const activity_keys[ACTIVITY_COUNT] = {"compute_seconds", "mpi_seconds",
                                                          "io_seconds"};
static const char *const traffic_words[TRAFFIC_KIND_COUNT] = {"sent", "received", "collective",
                                                              "failed_poll"};

static int by_bytes(const void *a, const void *b)
{
    const struct sized_traffic *first = a;
    const struct sized_traffic *second = b;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? -1 : 1;
    if (first->count != second->count)
        return first->count > second->count ? -1 : 1;
    return (int)first->kind - (int)second->kind;
}

static const struct sized_traffic *largest_first(const struct analysis *analysis, size_t *count)
{
    SORT(&analysis->sized_traffic, struct sized_traffic, by_bytes);
    *count = BUFFER_COUNT(&analysis->sized_traffic, struct sized_traffic);
    return BUFFER_ITEMS(&analysis->sized_traffic, struct sized_traffic);
}

static void print_sizes(const struct analysis *analysis, size_t top)
{
    size_t count;
    size_t shown = 0;
    const struct sized_traffic *rows = largest_first(analysis, &count);
    for (size_t i = 0; i < count && shown < top; i++) {
        char size[SIZE_TEXT_MAX];
        if (rows[i].kind != TRAFFIC_SENT &&
            (rows[i].kind != TRAFFIC_COLLECTIVE || rows[i].bytes == 0))
            continue;
        if (shown++ == 0)
            printf("\nSent, by size\n%10s%9s%10s  call\n", "below", "count", "bytes");
        print_cells("%10s", text_of_size(size, UINT64_C(1) << MIN_OF(rows[i].size_class, 63U)));
        print_cells("%9s%10s", text_of_count((double)rows[i].count).text,
                    text_of_size(size, rows[i].bytes));
        print_last_cell("%s", trace_regions(analysis->trace)[rows[i].region].name);
    }
}

void whole_run_as_text(const struct analysis *analysis, size_t top)
{
    print_sizes(analysis, top);
    struct course mean = course_mean(&analysis->courses, analysis->start, analysis->end, TEXT_BINS);
    if (mean.bin_count > 0)
        printf("\nOver time, mean of the ranks\n%11s%9s%9s%9s%12s\n", "from", "compute", "MPI",
               "I/O", "memory");
    for (size_t number = 0; number < mean.bin_count; number++) {
        const double *bin = course_bin(&mean, number);
        char size[SIZE_TEXT_MAX];
        printf(
            "%11s",
            text_of_duration(trace_seconds(analysis->trace, (double)number * mean.bin_ticks)).text);
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
            printf("%8.0f%%", 100 * bin[activity] / mean.bin_ticks);
        printf("%12s\n",
               isnan(bin[COURSE_MEMORY]) ? "-" : text_of_size(size, (uint64_t)bin[COURSE_MEMORY]));
    }
    free(mean.bins);
}

static void put_series(struct json *json, const char *key, const struct course *course,
                       size_t column, double scale)
{
    json_open(json, key, '[');
    for (size_t number = 0; number < course->bin_count; number++)
        json_number(json, NULL, course_bin(course, number)[column] * scale);
    json_close(json, ']');
}

static void put_course(const struct analysis *analysis, struct json *json, const char *key,
                       const struct course *course)
{
    const struct trace *trace = analysis->trace;
    json_open(json, key, '{');
    if (course->rank != NONE)
        json_number(json, "rank", course->rank);
    json_number(json, "start_seconds", trace_seconds(trace, course->start - (double)trace->start));
    json_number(json, "bin_seconds", trace_seconds(trace, course->bin_ticks));
    for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
        put_series(json, activity_keys[activity], course, activity, trace_seconds(trace, 1));
    put_series(json, "resident_bytes", course, COURSE_MEMORY, 1);
    json_open(json, "counters", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
        if (analysis_is_by_region(analysis, counter))
            put_series(json, trace_counters(trace)[counter].name, course, COURSE_COUNTERS + counter,
                       1);
    json_close(json, '}');
    json_close(json, '}');
}

void whole_run_as_json(const struct analysis *analysis, size_t top, struct json *json)
{
    size_t count;
    const struct sized_traffic *rows = largest_first(analysis, &count);
    json_open(json, "message_sizes", '[');
    for (size_t i = 0; i < MIN_OF(count, top); i++) {
        json_open(json, NULL, '{');
        json_text(json, "call", trace_regions(analysis->trace)[rows[i].region].name);
        json_text(json, "kind", traffic_words[rows[i].kind]);
        json_number(json, "below_bytes", ldexp(1, (int)rows[i].size_class));
        json_number(json, "count", (double)rows[i].count);
        json_number(json, "bytes", (double)rows[i].bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    if (!analysis->uses_profile) {
        json_number(json, "shape", NAN);
        return;
    }
    struct course mean =
        course_mean(&analysis->courses, analysis->start, analysis->end, SHAPE_BINS);
    json_open(json, "shape", '{');
    put_course(analysis, json, "mean", &mean);
    json_open(json, "ranks", '[');
    for (size_t i = 0; i < MIN_OF(BUFFER_COUNT(&analysis->courses, struct course), top); i++)
        put_course(analysis, json, NULL, &BUFFER_ITEMS(&analysis->courses, struct course)[i]);
    json_close(json, ']');
    json_close(json, '}');
    free(mean.bins);
}
