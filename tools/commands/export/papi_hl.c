/* The JSON that PAPI's high-level API writes: one file for each rank, one entry for each visit, and
 * every number as a string. MPI's calls are left out, as PAPI would not have them. */
#include "commands/export/formats.h"

#include "base/files.h"
#include "base/text.h"
#include "common/json.h"
#include "common/output_file.h"
#include "common/progress.h"
#include "common/support.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct mid_read {
    uint32_t visit, counter;
    double value;
};

/* A visit that overlaps another's end was split in two, and is put together again here. */
struct visit {
    uint32_t id, parent, region;
    uint64_t ticks;
    double values[];
};

struct papi_hl {
    struct json json;
    uint32_t visit_count;
    struct buffer reads; /* of the visits that are not written yet */
    struct buffer open;  /* of struct visit *, outermost first */
    struct buffer ended; /* of struct visit *: those that ended at `ended_at` and may resume */
    uint64_t ended_at;
    double *readings;
};

static void put_as_string(struct json *json, const char *key, double number)
{
    char text[48];
    text_format(text, sizeof text, number == (double)(int64_t)number ? "%.0f" : "%.9g", number);
    json_text(json, key, text);
}

static void put_counter(struct papi_hl *hl, const struct visit *visit, uint32_t counter,
                        const char *name)
{
    if (isnan(visit->values[counter]))
        return;
    unsigned count = 0;
    const struct mid_read *reads = BUFFER_ITEMS(&hl->reads, struct mid_read);
    for (size_t i = 0; i < BUFFER_COUNT(&hl->reads, struct mid_read); i++) {
        if (reads[i].visit != visit->id || reads[i].counter != counter)
            continue;
        if (count++ == 0) {
            json_open(&hl->json, name, '{');
            put_as_string(&hl->json, "region_value", visit->values[counter]);
        }
        char key[24];
        text_format(key, sizeof key, "read_%u", count);
        put_as_string(&hl->json, key, reads[i].value);
    }
    if (count > 0)
        json_close(&hl->json, '}');
    else
        put_as_string(&hl->json, name, visit->values[counter]);
}

static void write_ended(struct papi_hl *hl, const struct trace *trace)
{
    for (size_t i = 0; i < BUFFER_COUNT(&hl->ended, struct visit *); i++) {
        struct visit *visit = BUFFER_ITEMS(&hl->ended, struct visit *)[i];
        if (!visit)
            continue;
        char id[16];
        text_format(id, sizeof id, "%u", visit->id);
        json_open(&hl->json, id, '{');
        json_text(&hl->json, "name", trace_regions(trace)[visit->region].name);
        put_as_string(&hl->json, "parent_region_id", (int32_t)visit->parent);
        put_as_string(&hl->json, "cycles", (double)visit->ticks);
        put_as_string(&hl->json, "real_time_nsec",
                      (double)(int64_t)(1e9 * trace_seconds(trace, (double)visit->ticks)));
        for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
            put_counter(hl, visit, counter, trace_counters(trace)[counter].name);
        json_close(&hl->json, '}');

        struct mid_read *reads = BUFFER_ITEMS(&hl->reads, struct mid_read);
        size_t kept = 0;
        for (size_t j = 0; j < BUFFER_COUNT(&hl->reads, struct mid_read); j++)
            if (reads[j].visit != visit->id)
                reads[kept++] = reads[j];
        hl->reads.size = kept * sizeof *reads;
        free(visit);
    }
    buffer_clear(&hl->ended);
}

static struct visit *innermost(const struct papi_hl *hl)
{
    size_t count = BUFFER_COUNT(&hl->open, struct visit *);
    return count ? BUFFER_ITEMS(&hl->open, struct visit *)[count - 1] : NULL;
}

static void on_enter(struct walk *walk, struct frame *frame)
{
    struct papi_hl *hl = walk->context;
    if (trace_regions(walk->trace)[frame->region].is_mpi)
        return;
    struct visit *visit = NULL;
    struct visit **ended = BUFFER_ITEMS(&hl->ended, struct visit *);
    for (size_t i = BUFFER_COUNT(&hl->ended, struct visit *);
         frame->resumed && !visit && i-- > 0;) {
        visit = ended[i] && ended[i]->region == frame->region ? ended[i] : NULL;
        ended[i] = visit ? NULL : ended[i];
    }
    if (!visit) {
        visit = allocate(1, sizeof *visit +
                                trace_count_counters(walk->trace) * sizeof visit->values[0]);
        *visit = (struct visit){hl->visit_count++, innermost(hl) ? innermost(hl)->id : NONE,
                                frame->region, 0};
    }
    *PUSH(&hl->open, struct visit *) = visit;
}

static void on_leave(struct walk *walk, struct frame *frame, uint64_t end)
{
    struct papi_hl *hl = walk->context;
    struct visit *visit = innermost(hl);
    if (trace_regions(walk->trace)[frame->region].is_mpi || !visit)
        return;
    if (walk->time != hl->ended_at)
        write_ended(hl, walk->trace);
    hl->ended_at = walk->time;
    hl->open.size -= sizeof(struct visit *);
    visit->ticks += end - frame->start;
    for (uint32_t counter = 0; counter < trace_count_counters(walk->trace); counter++)
        visit->values[counter] = trace_counters(walk->trace)[counter].accumulates
                                     ? visit->values[counter] + walk_counted(walk, counter)
                                     : hl->readings[counter];
    if (walk_selects(walk, frame->entered, walk->time))
        *PUSH(&hl->ended, struct visit *) = visit;
    else
        free(visit);
}

static void on_value(struct walk *walk, uint32_t counter, double value, bool at_boundary)
{
    struct papi_hl *hl = walk->context;
    const struct visit *visit = innermost(hl);
    hl->readings[counter] = value;
    if (!at_boundary && visit && trace_counters(walk->trace)[counter].accumulates &&
        walk_selects(walk, walk->time, walk->time))
        *PUSH(&hl->reads, struct mid_read) = (struct mid_read){
            visit->id, counter, visit->values[counter] + walk_counted(walk, counter)};
}

static void put_header(struct json *json, const struct trace *trace)
{
    double megahertz =
        (double)(trace->ticks_per_second / 1000000); // NOLINT(bugprone-integer-division)
    json_open(json, NULL, '{');
    json_text(json, "papi_version", PACKAGE_STRING);
    json_text(json, "cpu_info", "not recorded");
    put_as_string(json, "max_cpu_rate_mhz", megahertz);
    put_as_string(json, "min_cpu_rate_mhz", megahertz);
    json_open(json, "event_definitions", '{');
    for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++) {
        const struct trace_counter *about = &trace_counters(trace)[counter];
        const char *separator = strstr(about->name, ":::");
        char component[64] = "perf_event";
        if (separator)
            text_format(component, sizeof component, "%.*s", (int)(separator - about->name),
                        about->name);
        json_open(json, about->name, '{');
        json_text(json, "component", component);
        json_text(json, "type", about->accumulates ? "delta" : "instant");
        json_close(json, '}');
    }
    json_close(json, '}');
}

/* Returns the first location of the next rank. */
static uint32_t write_rank(struct walk *walk, uint32_t location)
{
    const struct trace *trace = walk->trace;
    struct papi_hl *hl = walk->context;
    uint32_t rank = trace_locations(trace)[location].process;
    put_header(&hl->json, trace);
    json_open(&hl->json, "threads", '{');
    for (unsigned thread = 0; location < trace_count_locations(trace) &&
                              trace_locations(trace)[location].process == rank;
         location++, thread++) {
        char id[16];
        text_format(id, sizeof id, "%u", thread);
        json_open(&hl->json, id, '{');
        json_open(&hl->json, "regions", '{');
        hl->visit_count = 0;
        for (uint32_t counter = 0; counter < trace_count_counters(trace); counter++)
            hl->readings[counter] = NAN;
        walk_location(walk, location);
        write_ended(hl, trace);
        buffer_clear(&hl->reads);
        json_close(&hl->json, '}');
        json_close(&hl->json, '}');
    }
    json_close(&hl->json, '}');
    json_close(&hl->json, '}');
    return location;
}

static bool look_for_result(const char *directory, const char *name, void *found)
{
    (void)directory;
    const char *rank = text_starts_with_nocase(name, "rank_") ? name + strlen("rank_") : "";
    size_t digits = strspn(rank, "0123456789");
    *(bool *)found = digits >= 6 && strcmp(rank + digits, ".json") == 0;
    return !*(bool *)found;
}

static bool move_result(const char *directory, const char *name, void *to)
{
    bool is_result;
    look_for_result(directory, name, &is_result);
    if (is_result && !path_rename(directory, to, name))
        exit(fail("cannot move %s/%s aside (%s). Choose another folder with -o", directory, name,
                  text_of_error(errno)));
    return true;
}

/* Scripts read every file of the folder as one run. Like PAPI's own, they go beside it. */
static void move_earlier_results(const char *folder)
{
    bool found = false;
    char absolute[PATH_MAX];
    char earlier[PATH_MAX];
    directory_visit(folder, look_for_result, &found);
    if (!found || !realpath(folder, absolute))
        return;
    unsigned number = 1;
    while (path_format(earlier, "%s-earlier-%u", absolute, number++) && mkdir(earlier, 0777) != 0 &&
           errno == EEXIST)
        continue;
    directory_visit(folder, move_result, earlier);
    printf("The earlier results are now in %s\n", earlier);
}

void export_papi_hl(const struct trace *trace, const struct selection *selection,
                    const char *folder)
{
    if (!directory_create_with_parents(folder))
        exit(fail("cannot create %s (%s). Choose another folder with -o", folder,
                  text_of_error(errno)));
    move_earlier_results(folder);
    struct papi_hl hl = {.readings = allocate(trace_count_counters(trace), sizeof(double))};
    struct walk walk = {.trace = trace,
                        .selection = selection,
                        .context = &hl,
                        .enter = on_enter,
                        .leave = on_leave,
                        .value = on_value};
    progress_begin("Exporting", trace->event_count);
    for (uint32_t location = 0; location < trace_count_locations(trace);) {
        uint32_t rank = trace_locations(trace)[location].process;
        if (!selection->ranks[rank]) {
            location++;
            continue;
        }
        char path[PATH_MAX];
        path_format(path, "%s/rank_%06u.json", folder, rank);
        hl.json = (struct json){.out = output_begin(path)};
        location = write_rank(&walk, location);
        output_commit(hl.json.out);
    }
    progress_end();
    walk_release(&walk);
    free(hl.readings);
}
