#include "analysis/readers.h"

#include "analysis/partial.h"
#include "analysis/pass.h"
#include "common/helpers.h"
#include "common/progress.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    EVENTS_WORTH_A_PROCESS = 200 * 1000
};

/* The first location of a member's share. Shares hold whole ranks, and about as many events. */
static uint32_t share_start(const struct trace *trace, const struct crew *crew, uint32_t member)
{
    const struct location *locations = trace_locations(trace);
    uint32_t count = trace_count_locations(trace);
    double wanted = ((double)trace->event_count + count) * member / crew->size;
    double before = 0;
    uint32_t start = 0;
    while (start < count && member < crew->size) {
        double events = 0;
        uint32_t end = start;
        for (; end < count && locations[end].process == locations[start].process; end++)
            events += (double)locations[end].event_count + 1;
        if (before + events / 2 > wanted)
            return start;
        before += events;
        start = end;
    }
    return count;
}

/* An observer of the pass is told in order, so then one process reads it all. */
static uint32_t count_readers(const struct analysis *analysis)
{
    uint64_t worthwhile = analysis->trace->event_count / EVENTS_WORTH_A_PROCESS;
    uint64_t wanted = analysis->jobs ? analysis->jobs : MIN_OF(helpers_core_count(), worthwhile);
    if (analysis->observer.visit || analysis->observer.path)
        return 1;
    return (uint32_t)MIN_OF(wanted, trace_count_processes(analysis->trace));
}

void readers_read(struct analysis *analysis)
{
    const struct trace *trace = analysis->trace;
    uint32_t readers = analysis->launched ? 1 : count_readers(analysis);
    struct crew crew = analysis->launched ? *analysis->launched
                       : readers > 1      ? helpers_fork(readers)
                                          : crew_of_one;
    struct partial partial = {.analysis = analysis,
                              .is_first = crew.rank == 0,
                              .first = share_start(trace, &crew, crew.rank),
                              .end = share_start(trace, &crew, crew.rank + 1)};
    uint64_t events = 0;
    for (uint32_t location = partial.first; location < partial.end; location++)
        events += trace_locations(trace)[location].event_count;
    progress_begin("Reading", crew.rank == 0 ? events : 0);
    pass_read(analysis, partial.first, partial.end);
    progress_end();
    if (crew.size == 1)
        return;
    crew_collect(&crew, partial_next_piece, partial_take_piece, &partial);
    partial_release(&partial);
    helpers_leave();

    /* A forked process must not run the exit handlers of the one that writes the output. */
    if (crew.rank > 0 && !analysis->launched)
        _exit(EXIT_SUCCESS);
    if (crew.rank > 0)
        exit(EXIT_SUCCESS);
}
