#include "commands/report/dependencies.h"

#include "base/text.h"
#include "commands/report/wording.h"
#include "common/terminal.h"

#include <math.h>
#include <stdlib.h>

/* The result lasts until the next call. */
static const char *path_of(const struct analysis *analysis, uint32_t node, bool is_for_people)
{
    static struct buffer path;
    buffer_clear(&path);
    analysis_path(analysis, node, " > ", is_for_people ? short_name : NULL, &path);
    return (const char *)path.data;
}

static void print_rank(int width, uint32_t rank)
{
    rank == NONE ? print_cells("%*s", width, "-") : print_cells("%*u", width, rank);
}

static double number_or_null(uint32_t rank)
{
    return rank == NONE ? NAN : (double)rank;
}

static int by_cost(const void *a, const void *b)
{
    const struct cause *first = a;
    const struct cause *second = b;
    if (first->direct + first->indirect != second->direct + second->indirect)
        return first->direct + first->indirect > second->direct + second->indirect ? -1 : 1;
    return key_pair(first->node, first->rank) < key_pair(second->node, second->rank) ? -1 : 1;
}

/* One struct cause for each call path and rank, the costliest first. */
static struct buffer ranked_causes(const struct analysis *analysis)
{
    struct buffer causes = {0};
    struct map positions = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->causes.list, struct cause); i++) {
        struct cause one = BUFFER_ITEMS(&analysis->causes.list, struct cause)[i];
        struct cause *sum =
            FIND_OR_ADD(&causes, &positions, key_pair(one.node, one.rank), struct cause);
        one.direct += sum->direct;
        one.indirect += sum->indirect;
        *sum = one;
    }
    map_release(&positions);
    SORT(&causes, struct cause, by_cost);
    return causes;
}

static double bytes_per_second(const struct analysis *analysis, const struct flow *flow)
{
    return flow->bytes ? (double)flow->bytes / trace_seconds(analysis->trace, (double)flow->ticks)
                       : NAN;
}

static const char *call_of(const struct analysis *analysis, const struct flow *flow)
{
    return analysis_region_name(analysis, flow->call);
}

/* ---- Text ---- */

static bool is_within(const struct analysis *analysis, uint32_t node, uint32_t within)
{
    return within == NONE || analysis_find_outer(analysis, node, within) != NONE;
}

static void print_critical_path(const struct analysis *analysis, uint32_t within, size_t top)
{
    size_t listed = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->critical_path, struct critical_part); i++) {
        const struct critical_part *part =
            &BUFFER_ITEMS(&analysis->critical_path, struct critical_part)[i];
        if ((within == NONE ? analysis_sets_apart(analysis, part->region)
                            : part->region != within) ||
            listed++ >= top)
            continue;
        if (listed == 1)
            printf("\nCritical path\n%10s%8s%13s%9s  region\n", "on it", "of run", "if balanced",
                   "on rank");
        print_cells("%10s%7.1f%%%13s", duration_of(analysis, part->ticks).text,
                    100 * part->ticks / analysis_ticks(analysis),
                    part->excess >= 1 ? duration_of(analysis, -part->excess).text : "-");
        print_rank(9, part->rank);
        print_last_cell("%s", short_name(analysis_region_name(analysis, part->region)));
    }
    print_rest(listed, top, "regions");
}

static void print_waits(const struct analysis *analysis, uint32_t within, size_t top)
{
    size_t listed = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->waits.list, struct wait); i++) {
        const struct wait *wait = &BUFFER_ITEMS(&analysis->waits.list, struct wait)[i];
        if (!is_within(analysis, wait->node, within) || listed++ >= top)
            continue;
        if (listed == 1)
            printf("\nWaiting%s\n%10s%15s%10s  in\n", timeline_caveat(analysis).text, "lost",
                   "kind", "for rank");
        bool is_wrong_order = wait->wrong_order_ticks > wait->ticks / 2;
        print_cells("%10s%15s", duration_of(analysis, (double)wait->ticks).text,
                    wait_patterns[is_wrong_order ? PATTERN_WRONG_ORDER : wait->pattern].label);
        print_rank(10, wait->culprit);
        print_last_cell("%s%s", path_of(analysis, wait->node, true),
                        wait->pattern == PATTERN_OPENMP_IDLE ? ", before a fork" : "");
    }
    print_rest(listed, top, "waits");
}

static void print_causes(const struct analysis *analysis, uint32_t within, size_t top)
{
    struct buffer causes = ranked_causes(analysis);
    size_t listed = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&causes, struct cause); i++) {
        const struct cause *cause = &BUFFER_ITEMS(&causes, struct cause)[i];
        if (cause->direct + cause->indirect < 1 || !is_within(analysis, cause->node, within) ||
            listed++ >= top)
            continue;
        if (listed == 1)
            printf("\nCauses of waiting\n%10s%10s%11s%9s  extra work in\n", "in all", "directly",
                   "passed on", "on rank");
        print_cells("%10s%10s%11s%9u", duration_of(analysis, cause->direct + cause->indirect).text,
                    duration_of(analysis, cause->direct).text,
                    duration_of(analysis, round(cause->indirect)).text, cause->rank);
        print_last_cell("%s", path_of(analysis, cause->node, true));
    }
    print_rest(listed, top, "causes");
    buffer_release(&causes);
}

void waiting_as_text(const struct analysis *analysis, uint32_t within, size_t top)
{
    if (analysis->threads > 1 && analysis->timeline_share > 0)
        print_critical_path(analysis, within, top);
    print_waits(analysis, within, top);
    print_causes(analysis, within, top);
}

static void print_flows(const struct analysis *analysis, size_t top)
{
    size_t count = BUFFER_COUNT(&analysis->communication.flows, struct flow);
    if (count > 0)
        printf("\nSent, by call and communicator%s\n%9s%10s%10s%10s%12s  call\n",
               timeline_caveat(analysis).text, "count", "bytes", "mean", "largest", "per second");
    for (size_t i = 0; i < MIN_OF(count, top); i++) {
        const struct flow *flow = &BUFFER_ITEMS(&analysis->communication.flows, struct flow)[i];
        double rate = bytes_per_second(analysis, flow);
        char sizes[4][SIZE_TEXT_MAX];
        print_cells("%9s%10s%10s%10s%12s", text_of_count((double)flow->count).text,
                    text_of_size(sizes[0], flow->bytes),
                    text_of_size(sizes[1], flow->bytes / flow->count),
                    text_of_size(sizes[2], flow->largest),
                    rate < 0x1p62 ? text_of_size(sizes[3], (uint64_t)rate) : "-");
        print_last_cell("%s on %s", call_of(analysis, flow),
                        trace_comm_name(analysis->trace, flow->comm).text);
    }
    print_rest(count, top, "calls");
}

void messages_as_text(const struct analysis *analysis, size_t top)
{
    const struct communication *communication = &analysis->communication;
    size_t pairs = BUFFER_COUNT(&communication->traffic, struct traffic);
    char size[SIZE_TEXT_MAX];
    if (communication->messages > 0)
        printf("\n%s messages, %s\n%9s%8s%10s%10s\n",
               text_of_count((double)communication->messages).text,
               text_of_size(size, communication->bytes), "from", "to", "messages", "bytes");
    for (size_t i = 0; i < MIN_OF(pairs, top); i++) {
        const struct traffic *traffic = &BUFFER_ITEMS(&communication->traffic, struct traffic)[i];
        printf("%9u%8u%10s%10s\n", traffic->from, traffic->to,
               text_of_count((double)traffic->messages).text, text_of_size(size, traffic->bytes));
    }
    print_rest(pairs, top, "pairs");
    print_flows(analysis, top);
}

/* ---- JSON ---- */

static void put_seconds(const struct analysis *analysis, struct json *json, const char *key,
                        double ticks)
{
    json_number(json, key, trace_seconds(analysis->trace, ticks));
}

static void put_messages(const struct analysis *analysis, size_t top, struct json *json)
{
    const struct communication *communication = &analysis->communication;
    json_number(json, "messages", (double)communication->messages);
    json_number(json, "bytes", (double)communication->bytes);
    json_open(json, "traffic", '[');
    for (size_t i = 0; i < MIN_OF(top, BUFFER_COUNT(&communication->traffic, struct traffic));
         i++) {
        const struct traffic *traffic = &BUFFER_ITEMS(&communication->traffic, struct traffic)[i];
        json_open(json, NULL, '{');
        json_number(json, "from", traffic->from);
        json_number(json, "to", traffic->to);
        json_number(json, "messages", (double)traffic->messages);
        json_number(json, "bytes", (double)traffic->bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "bandwidth", '[');
    for (size_t i = 0; i < MIN_OF(top, BUFFER_COUNT(&communication->flows, struct flow)); i++) {
        const struct flow *flow = &BUFFER_ITEMS(&communication->flows, struct flow)[i];
        json_open(json, NULL, '{');
        json_text(json, "call", call_of(analysis, flow));
        json_text(json, "communicator", trace_comm_name(analysis->trace, flow->comm).text);
        json_flag(json, "collective", flow->is_collective);
        json_number(json, "count", (double)flow->count);
        json_number(json, "bytes", (double)flow->bytes);
        json_number(json, "min_bytes", (double)flow->smallest);
        json_number(json, "max_bytes", (double)flow->largest);
        put_seconds(analysis, json, "seconds", (double)flow->ticks);
        json_number(json, "bytes_per_second", bytes_per_second(analysis, flow));
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_waits(const struct analysis *analysis, size_t top, struct json *json)
{
    const struct waits *waits = &analysis->waits;
    json_open(json, "wait_seconds", '{');
    for (size_t kind = 0; kind < WAIT_KIND_COUNT; kind++)
        put_seconds(analysis, json, wait_kind_keys[kind], (double)waits->ticks[kind]);
    json_close(json, '}');
    json_open(json, "wait_seconds_by_pattern", '{');
    for (size_t pattern = 0; pattern < PATTERN_COUNT; pattern++)
        put_seconds(analysis, json, wait_patterns[pattern].key,
                    (double)waits->pattern_ticks[pattern]);
    json_close(json, '}');
    json_open(json, "waits", '[');
    for (size_t i = 0; i < MIN_OF(top, BUFFER_COUNT(&waits->list, struct wait)); i++) {
        const struct wait *wait = &BUFFER_ITEMS(&waits->list, struct wait)[i];
        json_open(json, NULL, '{');
        json_text(json, "kind", wait_kind_keys[wait_patterns[wait->pattern].kind]);
        json_text(json, "pattern", wait_patterns[wait->pattern].key);
        json_text(json, "path", path_of(analysis, wait->node, false));
        json_number(json, "caused_by", number_or_null(wait->culprit));
        put_seconds(analysis, json, "seconds", (double)wait->ticks);
        put_seconds(analysis, json, "wrong_order_seconds", (double)wait->wrong_order_ticks);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void put_causes(const struct analysis *analysis, size_t top, struct json *json)
{
    struct buffer causes = ranked_causes(analysis);
    json_open(json, "root_causes", '[');
    for (size_t i = 0; i < MIN_OF(top, BUFFER_COUNT(&causes, struct cause)); i++) {
        const struct cause *cause = &BUFFER_ITEMS(&causes, struct cause)[i];
        json_open(json, NULL, '{');
        json_text(json, "path", path_of(analysis, cause->node, false));
        json_number(json, "rank", cause->rank);
        put_seconds(analysis, json, "seconds", cause->direct + cause->indirect);
        put_seconds(analysis, json, "direct_seconds", cause->direct);
        put_seconds(analysis, json, "indirect_seconds", cause->indirect);
        json_close(json, '}');
    }
    json_close(json, ']');
    buffer_release(&causes);
}

/* This list is never cut, so that it always adds up. */
static void put_critical_path(const struct analysis *analysis, struct json *json)
{
    json_open(json, "critical_path", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->critical_path, struct critical_part); i++) {
        const struct critical_part *part =
            &BUFFER_ITEMS(&analysis->critical_path, struct critical_part)[i];
        json_open(json, NULL, '{');
        json_text(json, "name", analysis_region_name(analysis, part->region));
        put_seconds(analysis, json, "seconds", part->ticks);
        put_seconds(analysis, json, "imbalance_seconds", part->excess);
        json_number(json, "max_rank", number_or_null(part->rank));
        json_close(json, '}');
    }
    json_close(json, ']');
}

void dependencies_as_json(const struct analysis *analysis, size_t top, struct json *json)
{
    put_messages(analysis, top, json);
    put_waits(analysis, top, json);
    put_causes(analysis, top, json);
    put_critical_path(analysis, json);
}
