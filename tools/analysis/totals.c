#include "analysis/totals.h"

#include "analysis/course.h"

#include <math.h>

/* What is known of one thread while its paths are read. */
struct reading_thread {
    struct analysis *analysis;
    const struct stored_process *process;
    struct stored_thread stored;
    uint64_t first, last;
    struct rank_span span;
    struct map constructs; /* from a region of OpenMP to its caller on the main thread */
};

struct read_path {
    uint32_t node;
    bool is_shown; /* it and all its parents have visits */
    bool is_in_mpi;
    bool holds_throttled;
};

static uint64_t ticks_of(const struct reading_thread *thread, uint64_t own_ticks)
{
    return (uint64_t)fmin((double)own_ticks * thread->process->scale + 0.5, 0x1p62);
}

static uint64_t time_of(const struct reading_thread *thread, uint64_t own_ticks)
{
    return thread->process->origin + ticks_of(thread, own_ticks);
}

static uint32_t node_for(struct analysis *analysis, uint32_t parent, uint32_t region)
{
    uint32_t node = analysis_find_child(analysis, parent, region);
    if (node != NONE)
        return node;
    return analysis_add_child(analysis, parent, region,
                              analysis_find_outer(analysis, parent, region));
}

/* A profile does not say where a worker's team was forked. That is known all the same if the main
 * thread has run the construct in just one call path. */
static uint32_t forking_node(struct reading_thread *thread, uint32_t parent, uint32_t region)
{
    uint64_t known = map_get(&thread->constructs, region);
    if (thread->stored.number > 0)
        return parent == NONE && known ? (uint32_t)known : NONE;
    remember(&thread->constructs, region, key_pair(1, known ? NONE : parent));
    return NONE;
}

static void add_durations(const struct reading_thread *thread, const struct stored_path *path)
{
    struct analysis *analysis = thread->analysis;
    struct durations *durations = &analysis->durations[path->region];
    uint64_t least = ticks_of(thread, path->columns[COLUMN_LEAST]);
    durations_add_range(durations, least, ticks_of(thread, path->columns[COLUMN_MOST]));
    if (least > 0)
        analysis->shortest_visit = MIN_OF(analysis->shortest_visit, least);
    for (unsigned bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++) {
        uint64_t visits = path->columns[COLUMN_HISTOGRAM + bucket];
        uint64_t typical = ticks_of(thread, (UINT64_C(3) << bucket) / 4);
        durations->visits[MIN_OF(size_class_of(typical), HISTOGRAM_BUCKETS - 1U)] += visits;
        analysis->visits += visits;
        if (trace_seconds(analysis->trace, (double)typical) > LONG_VISIT_SECONDS)
            analysis->long_visits[path->region] += visits;
    }
}

static void add_to_span(struct reading_thread *thread, const struct region *call,
                        const struct stored_path *path)
{
    if (call->starts_mpi)
        thread->span.start = time_of(thread, path->columns[COLUMN_LAST_LEAVE]);
    else if (call->ends_mpi)
        thread->span.end = time_of(thread, path->columns[COLUMN_FIRST_ENTER]);
    else
        thread->span.in_mpi += ticks_of(thread, path->columns[COLUMN_TICKS]);
}

static struct read_path add_path(struct reading_thread *thread, const struct stored_path *path,
                                 struct read_path parent)
{
    struct analysis *analysis = thread->analysis;
    bool has_visits = false;
    for (size_t bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        has_visits |= path->columns[COLUMN_HISTOGRAM + bucket] > 0;
    if (!parent.is_shown || !has_visits || path->region == NONE)
        return (struct read_path){.node = NONE};

    const struct region *region = &trace_regions(analysis->trace)[path->region];
    uint32_t fork = region->is_openmp ? forking_node(thread, parent.node, path->region) : NONE;
    uint32_t node = node_for(analysis, fork == NONE ? parent.node : fork, path->region);
    double *row = analysis_touch(analysis, node);
    for (size_t copies = fork == NONE ? 1 : 2; copies-- > 0; row += analysis->width) {
        row[CALLS] += (double)path->columns[COLUMN_VISITS];
        row[INCLUSIVE] += (double)ticks_of(thread, path->columns[COLUMN_TICKS]);
        for (size_t i = 0; i < thread->stored.counter_count; i++)
            if (thread->stored.counters[i] != NONE)
                row[inclusive_of(thread->stored.counters[i])] += path->counts[i];
    }
    if (parent.holds_throttled)
        analysis->throttled_calls[path->region] += path->columns[COLUMN_VISITS];
    uint32_t site =
        call_sites_find(&analysis->call_sites, analysis->trace, path->region, path->site);
    if (site != NONE) {
        call_site_at(&analysis->call_sites, site)->calls += path->columns[COLUMN_VISITS];
        call_site_at(&analysis->call_sites, site)->ticks +=
            ticks_of(thread, path->columns[COLUMN_TICKS]);
    }
    add_durations(thread, path);
    thread->first = MIN_OF(thread->first, time_of(thread, path->columns[COLUMN_FIRST_ENTER]));
    thread->last = MAX_OF(thread->last, time_of(thread, path->columns[COLUMN_LAST_LEAVE]));
    if (region->is_mpi && !parent.is_in_mpi)
        add_to_span(thread, region, path);
    return (struct read_path){node, true, parent.is_in_mpi || region->is_mpi,
                              region->is_throttled_calls};
}

static void add_paths(struct reading_thread *thread, const struct profile_file *file)
{
    struct buffer paths = {0};
    *PUSH(&paths, struct read_path) = (struct read_path){.node = NONE, .is_shown = true};
    for (uint64_t i = 0, count = stored_length(file, &thread->stored); i < count; i++) {
        struct stored_path path = stored_next_path(file, thread->process, &thread->stored, i);
        struct read_path added =
            add_path(thread, &path, BUFFER_ITEMS(&paths, struct read_path)[path.parent]);
        *PUSH(&paths, struct read_path) = added;
    }
    buffer_release(&paths);
}

static void add_traffic(struct reading_thread *thread, const struct profile_file *file)
{
    struct analysis *analysis = thread->analysis;
    for (uint64_t left = stored_length(file, &thread->stored); left > 0; left--) {
        struct stored_traffic traffic = stored_next_traffic(file, thread->process, &thread->stored);
        if (traffic.count == 0 || traffic.region == NONE || traffic.kind == TRAFFIC_KIND_COUNT)
            continue;
        if (traffic.kind == TRAFFIC_SENT)
            communication_count(&analysis->communication, thread->process->rank, traffic.peer,
                                traffic.count, traffic.bytes);
        uint32_t site =
            call_sites_find(&analysis->call_sites, analysis->trace, traffic.region, traffic.site);
        if (site != NONE)
            call_site_at(&analysis->call_sites, site)->bytes += traffic.bytes;
        struct sized_traffic *sum =
            FIND_OR_ADD(&analysis->sized_traffic, &analysis->sized_positions,
                        (uint64_t)traffic.region << 16 | traffic.kind << 8 | traffic.size_class,
                        struct sized_traffic);
        *sum = (struct sized_traffic){traffic.region, traffic.kind, traffic.size_class,
                                      sum->count + traffic.count, sum->bytes + traffic.bytes};
    }
}

static void add_rank(struct analysis *analysis, struct profile_file *file, uint32_t rank,
                     uint64_t polled)
{
    struct stored_process process;
    profile_file_next(file, rank, &process);
    if (analysis->selection->ranks[rank]) {
        struct course course = course_begin(analysis->trace, &process);
        struct reading_thread thread = {.analysis = analysis, .process = &process};
        while (stored_next_thread(file, &process, &thread.stored)) {
            thread.first = UINT64_MAX;
            thread.last = 0;
            thread.span = (struct rank_span){0};
            add_paths(&thread, file);
            add_traffic(&thread, file);
            course_add_thread(&course, file, &thread.stored);
            file_usage_add_thread(&analysis->file_usage, file, &process, &thread.stored);
            analysis->flush_ticks += ticks_of(&thread, thread.stored.spill_ticks);
            thread.span.in_mpi += polled;
            if (thread.first <= thread.last)
                analysis_end_thread(analysis,
                                    &(struct ended_thread){rank, thread.stored.number,
                                                           thread.stored.number == 0, thread.first,
                                                           thread.last, thread.span});
        }
        map_release(&thread.constructs);
        course_end(&course, &process);
        *PUSH(&analysis->courses, struct course) = course;
    }
    buffer_release(&process.regions);
}

void totals_add(struct analysis *analysis, struct profile_file *file)
{
    const struct trace *trace = analysis->trace;
    uint32_t location = 0;
    for (uint32_t rank = 0; rank < trace_count_processes(trace); rank++) {
        while (location < trace_count_locations(trace) && trace_rank_at(trace, location) < rank)
            location++;
        bool has_thread =
            location < trace_count_locations(trace) && trace_rank_at(trace, location) == rank;
        add_rank(analysis, file, rank, has_thread ? analysis->locations[location].polled : 0);
        analysis_end_rank(analysis, rank);
    }
}
