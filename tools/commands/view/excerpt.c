#include "commands/view/excerpt.h"

#include "common/json.h"
#include "profile/ledger.h"

#include <stdlib.h>

enum {
    BINS_MAX = 1 << 17,
    MATRIX_SIDE_MAX = 128,
    SERIES_MAX = 100000,
    SERIES_LEAST = 300,
    EARLIER_MESSAGES_MAX = 1000000, /* that are looked at */
    PASSING_MESSAGES_MAX = 8
};

/* The records of a series that touch the range. */
struct slice {
    const struct series *series;
    size_t first, end;
    size_t earlier;  /* records before those that are needed too */
    uint64_t family; /* the same for one call path in all threads */
    double weight;   /* of the heaviest in its family */
};

struct pool {
    struct series_key key;
    uint32_t width;
    double *record;
};

struct excerpt {
    const struct viewed *viewed;
    const struct trace_index *index;
    const struct query *query;
    struct buffer slices;
    struct map family_weights;
    size_t bins;

    struct json json;
    double last_end;
    struct buffer labelled; /* of size_t, the places of the labels that are used */
    struct buffer pools;
    struct map pool_positions;
    bool *nodes;
    size_t omitted;
};

static bool is_of_messages(uint32_t kind)
{
    return kind == SERIES_MESSAGES || kind == SERIES_ALL_MESSAGES;
}

static bool is_of_visits(uint32_t kind)
{
    return kind == SERIES_VISITS || kind == SERIES_ALL_VISITS;
}

static bool is_asked_for(const struct excerpt *excerpt, struct series_key key)
{
    const struct analysis *analysis = &excerpt->viewed->analysis;
    const struct query *query = excerpt->query;
    if (query->regions && (key.kind != SERIES_VISITS ||
                           !query->regions[analysis_node(analysis, key.subject)->region]))
        return false;
    if (key.kind >= SERIES_ALL_VISITS &&
        (query->from > 0 ||
         query->to < nanoseconds_of(analysis->trace, (double)analysis->trace->length)))
        return false;
    return query->ranks[trace_rank_at(analysis->trace, key.location)] ||
           (key.kind == SERIES_MESSAGES &&
            query->ranks[trace_rank_at(analysis->trace, key.subject)]);
}

static double sum_of(const struct excerpt *excerpt, const struct series *series, size_t first,
                     size_t end, uint32_t field)
{
    return (end > 0 ? index_record(excerpt->index, series, end - 1)[field] : 0) -
           (first > 0 ? index_record(excerpt->index, series, first - 1)[field] : 0);
}

/* Times are whole, so half a nanosecond makes "later than" into "not before". */
static size_t first_ending_from(const struct excerpt *excerpt, const struct series *series,
                                double time)
{
    return index_first_after(excerpt->index, series, RECORD_END, time - 0.5, 0, series->count);
}

static void add_slice(struct excerpt *excerpt, const struct series *series)
{
    const struct query *query = excerpt->query;
    struct slice slice = {series, .first = first_ending_from(excerpt, series, query->from)};
    slice.end = index_first_after(excerpt->index, series, RECORD_START, query->to, slice.first,
                                  series->count);
    if (series->key.kind == SERIES_MESSAGES && series->longest > 0)
        slice.earlier =
            MIN_OF(slice.first - first_ending_from(excerpt, series, query->from - series->longest),
                   (size_t)EARLIER_MESSAGES_MAX);
    if (query->regions) {
        slice.earlier = slice.first > 0;
        slice.end += slice.end < series->count;
    }
    if (slice.first - slice.earlier == slice.end)
        return;
    slice.weight = series->key.kind == SERIES_CRITICAL
                       ? INFINITY
                       : sum_of(excerpt, series, slice.first, slice.end,
                                is_of_messages(series->key.kind) ? RECORD_VALUES + MESSAGE_BYTES
                                                                 : RECORD_BUSY);
    struct series_key shared = series->key;
    shared.location = is_of_messages(shared.kind) ? shared.location : NONE;
    slice.family = series_hash(shared);
    double known = real_of(map_get(&excerpt->family_weights, slice.family));
    if (slice.weight > known)
        remember(&excerpt->family_weights, slice.family, bits_of(slice.weight));
    *PUSH(&excerpt->slices, struct slice) = slice;
}

static int heaviest_first(const void *a, const void *b)
{
    const struct slice *first = a;
    const struct slice *second = b;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    if (first->family != second->family)
        return first->family < second->family ? -1 : 1;
    return first->series < second->series ? -1 : 1;
}

/* A call path is drawn for all ranks or for none, or equal ranks would look unequal. */
static size_t count_kept(const struct slice *slices, size_t count, size_t most)
{
    size_t kept = MIN_OF(count, most);
    while (kept > 0 && kept < count && slices[kept].family == slices[kept - 1].family)
        kept--;
    return kept > 0 ? kept : MIN_OF(count, most);
}

/* A bin has one record for what lies inside it, and one for what crosses its end. */
static size_t records_in(const struct slice *slice, size_t bins)
{
    return MIN_OF(slice->end - slice->first, 2 * bins + 1);
}

static size_t choose_bins(const struct slice *slices, size_t count, size_t budget)
{
    size_t bins = BINS_MAX;
    for (; bins > 1; bins = bins * 3 / 4) {
        size_t records = 0;
        for (size_t i = 0; i < count && records <= budget; i++)
            records += records_in(&slices[i], bins);
        if (records <= budget)
            break;
    }
    return bins;
}

/* This is most of an excerpt, so whole numbers are spelt without printf. */
static void put_number(struct excerpt *excerpt, double number)
{
    if (!(number >= 0 && number < 0x1p63 && number == floor(number))) {
        json_number(&excerpt->json, NULL, isfinite(number) ? number : 0);
        return;
    }
    char digits[24];
    char *start = digits + sizeof digits;
    uint64_t rest = (uint64_t)number;
    do
        *--start = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    if (excerpt->json.needs_comma)
        *--start = ',';
    fwrite_unlocked(start, 1, (size_t)(digits + sizeof digits - start), excerpt->json.out);
    excerpt->json.needs_comma = true;
}

static void put_index(struct excerpt *excerpt, uint32_t index)
{
    put_number(excerpt, index == NONE ? -1 : (double)index);
}

static void begin_series(struct excerpt *excerpt, const struct series *series, bool is_pooled)
{
    const struct analysis *analysis = &excerpt->viewed->analysis;
    struct series_key key = series->key;
    if (is_of_visits(key.kind) || key.kind == SERIES_WAITS || key.kind == SERIES_CAUSES)
        for (uint32_t node = key.subject; node != NONE && !excerpt->nodes[node];
             node = analysis_node(analysis, node)->parent)
            excerpt->nodes[node] = true;
    json_open(&excerpt->json, NULL, '[');
    const uint32_t heading[] = {key.kind,
                                key.location,
                                key.subject,
                                key.detail,
                                key.level,
                                is_pooled,
                                series->width - RECORD_VALUES};
    for (size_t i = 0; i < COUNT_OF(heading); i++)
        put_index(excerpt, heading[i]);
    put_number(excerpt, series->longest_start);
    put_number(excerpt, series->longest);
    excerpt->last_end = 0;
}

/* `sums` has each field's own value, and no running sum. */
static void put_record(struct excerpt *excerpt, const double *sums, uint32_t width)
{
    put_number(excerpt, sums[RECORD_START] - excerpt->last_end);
    put_number(excerpt, sums[RECORD_END] - sums[RECORD_START]);
    put_number(excerpt, sums[RECORD_PARTS]);
    put_number(excerpt, sums[RECORD_END] - sums[RECORD_START] - sums[RECORD_BUSY]);
    for (uint32_t field = RECORD_VALUES; field < width; field++)
        put_number(excerpt, sums[field]);
    excerpt->last_end = sums[RECORD_END];
}

static void sum_up(const struct excerpt *excerpt, const struct series *series, size_t first,
                   size_t end, double *sums)
{
    sums[RECORD_START] = index_record(excerpt->index, series, first)[RECORD_START];
    sums[RECORD_END] = index_record(excerpt->index, series, end - 1)[RECORD_END];
    for (uint32_t field = RECORD_PARTS; field < series->width; field++)
        sums[field] = sum_of(excerpt, series, first, end, field);
}

static void put_stretch(struct excerpt *excerpt, const struct series *series, size_t first,
                        size_t end, double *sums)
{
    sum_up(excerpt, series, first, end, sums);
    if (series->key.kind == SERIES_VISITS) {
        double *label = &sums[RECORD_VALUES + VISIT_LABEL];
        bool has_label = sums[RECORD_PARTS] == 1 && *label > 0;
        if (has_label)
            *PUSH(&excerpt->labelled, size_t) = (size_t)*label - 1;
        size_t place = BUFFER_COUNT(&excerpt->labelled, size_t);
        *label = has_label ? (double)place : 0;
    }
    put_record(excerpt, sums, series->width);
}

/* Of the messages that were sent before the range: those that arrive in it, and a few that pass. */
static void put_earlier(struct excerpt *excerpt, const struct slice *slice, double *sums)
{
    const struct series *series = slice->series;
    size_t arriving = 0;
    size_t passing = 0;
    for (size_t place = slice->first - slice->earlier; place < slice->first; place++) {
        sum_up(excerpt, series, place, place + 1, sums);
        double arrival = sums[RECORD_END] + sums[RECORD_VALUES + MESSAGE_FLIGHT];
        if (series->key.kind != SERIES_MESSAGES ||
            (arrival > excerpt->query->to
                 ? passing++ < PASSING_MESSAGES_MAX
                 : arrival >= excerpt->query->from && arriving++ < excerpt->bins))
            put_stretch(excerpt, series, place, place + 1, sums);
    }
}

static void put_slice(struct excerpt *excerpt, const struct slice *slice, double *sums)
{
    const struct series *series = slice->series;
    const struct query *query = excerpt->query;
    double bin = MAX_OF(query->to - query->from, 1) / (double)excerpt->bins;
    bool fits = slice->end - slice->first <= 2 * excerpt->bins + 1;
    begin_series(excerpt, series, false);
    put_earlier(excerpt, slice, sums);
    for (size_t first = slice->first, end; first < slice->end; first = end) {
        double start = index_record(excerpt->index, series, first)[RECORD_START];
        double edge = query->from + (floor((start - query->from) / bin) + 1) * bin;
        end = fits || start < query->from
                  ? first + 1
                  : index_first_after(excerpt->index, series, RECORD_END, MIN_OF(edge, query->to),
                                      first + 1, slice->end);
        put_stretch(excerpt, series, first, end, sums);
    }
    json_close(&excerpt->json, ']');
}

/* Messages keep their place in a matrix of groups of ranks, through the first pair in each pool. */
static void add_to_pool(struct excerpt *excerpt, const struct slice *slice, size_t pools_max,
                        double *sums)
{
    const struct trace *trace = excerpt->viewed->analysis.trace;
    const struct series *series = slice->series;
    struct series_key key = series->key;
    struct series_key shared = key;
    if (slice->first == slice->end || key.kind == SERIES_COUNTER ||
        !excerpt->query->ranks[trace_rank_at(trace, key.location)])
        return;
    shared.location = NONE;
    shared.detail = key.kind == SERIES_ALL_VISITS ? NONE : key.detail;
    if (is_of_messages(key.kind)) {
        uint32_t group = (trace_count_processes(trace) + MATRIX_SIDE_MAX - 1) / MATRIX_SIDE_MAX;
        shared.location = trace_rank_at(trace, key.location) / group;
        shared.subject = trace_rank_at(trace, key.subject) / group;
    }
    if (BUFFER_COUNT(&excerpt->pools, struct pool) >= pools_max &&
        !map_get(&excerpt->pool_positions, series_hash(shared))) {
        excerpt->omitted++;
        return;
    }
    struct pool *pool =
        FIND_OR_ADD(&excerpt->pools, &excerpt->pool_positions, series_hash(shared), struct pool);
    sum_up(excerpt, series, slice->first, slice->end, sums);
    if (!pool->record) {
        *pool = (struct pool){key, series->width, allocate(series->width, sizeof(double))};
        pool->record[RECORD_START] = sums[RECORD_START];
    }
    pool->record[RECORD_START] = MIN_OF(pool->record[RECORD_START], sums[RECORD_START]);
    pool->record[RECORD_END] = MAX_OF(pool->record[RECORD_END], sums[RECORD_END]);
    for (uint32_t field = RECORD_PARTS; field < series->width; field++)
        pool->record[field] += sums[field];
}

static void put_pools(struct excerpt *excerpt)
{
    for (size_t i = 0; i < BUFFER_COUNT(&excerpt->pools, struct pool); i++) {
        struct pool *pool = &BUFFER_ITEMS(&excerpt->pools, struct pool)[i];
        begin_series(excerpt, &(struct series){.key = pool->key, .width = pool->width}, true);
        put_record(excerpt, pool->record, pool->width);
        json_close(&excerpt->json, ']');
        free(pool->record);
    }
    buffer_release(&excerpt->pools);
    map_release(&excerpt->pool_positions);
}

static void put_nodes_and_labels(struct excerpt *excerpt)
{
    const struct analysis *analysis = &excerpt->viewed->analysis;
    json_open(&excerpt->json, "nodes", '[');
    for (uint32_t number = 0; number < analysis_node_count(analysis); number++) {
        const struct node *node = analysis_node(analysis, number);
        const uint32_t fields[] = {number, node->parent, node->region, node->outer};
        for (size_t i = 0; excerpt->nodes[number] && i < COUNT_OF(fields); i++)
            put_index(excerpt, fields[i]);
    }
    json_close(&excerpt->json, ']');
    json_open(&excerpt->json, "labels", '[');
    for (size_t i = 0; i < BUFFER_COUNT(&excerpt->labelled, size_t); i++)
        json_text(&excerpt->json, NULL,
                  BUFFER_ITEMS(&excerpt->index->labels,
                               char *)[BUFFER_ITEMS(&excerpt->labelled, size_t)[i]]);
    json_close(&excerpt->json, ']');
    buffer_release(&excerpt->labelled);
}

/* `share` scales down the limits on series and records. */
static void put_excerpt(struct excerpt *excerpt, FILE *out, double share)
{
    const struct analysis *analysis = &excerpt->viewed->analysis;
    const struct slice *slices = BUFFER_ITEMS(&excerpt->slices, struct slice);
    size_t count = BUFFER_COUNT(&excerpt->slices, struct slice);
    size_t series_max = (size_t)(share * SERIES_MAX);
    size_t kept = count_kept(slices, count, series_max);
    double *sums = allocate(RECORD_VALUES + VISIT_COUNTERS + analysis->width, sizeof *sums);
    excerpt->json = (struct json){.out = out};
    excerpt->nodes = allocate(analysis_node_count(analysis), sizeof *excerpt->nodes);
    excerpt->bins =
        choose_bins(slices, kept, (size_t)(share * (double)excerpt->query->records_max));
    excerpt->omitted = 0;

    json_open(&excerpt->json, NULL, '{');
    json_number(&excerpt->json, "from", excerpt->query->from);
    json_number(&excerpt->json, "to", excerpt->query->to);
    json_open(&excerpt->json, "series", '[');
    for (size_t i = 0; i < kept; i++)
        put_slice(excerpt, &slices[i], sums);
    for (size_t i = kept; i < count; i++)
        add_to_pool(excerpt, &slices[i], series_max, sums);
    put_pools(excerpt);
    json_close(&excerpt->json, ']');
    put_nodes_and_labels(excerpt);
    json_number(&excerpt->json, "omitted", (double)excerpt->omitted);
    json_close(&excerpt->json, '}');
    free(excerpt->nodes);
    free(sums);
}

char *excerpt_of(const struct viewed *viewed, const struct query *query)
{
    struct excerpt excerpt = {.viewed = viewed, .index = &viewed->index, .query = query};
    for (uint32_t number = 0; number < index_count_series(excerpt.index); number++)
        if (is_asked_for(&excerpt, index_series(excerpt.index, number)->key))
            add_slice(&excerpt, index_series(excerpt.index, number));
    struct slice *slices = BUFFER_ITEMS(&excerpt.slices, struct slice);
    for (size_t i = 0; i < BUFFER_COUNT(&excerpt.slices, struct slice); i++)
        slices[i].weight = real_of(map_get(&excerpt.family_weights, slices[i].family));
    map_release(&excerpt.family_weights);
    SORT(&excerpt.slices, struct slice, heaviest_first);

    char *text = NULL;
    size_t size = 0;
    for (double share = 1;;) {
        FILE *out = must_have(open_memstream(&text, &size));
        put_excerpt(&excerpt, out, share);
        must_have(fclose(out) == 0 ? text : NULL);
        if (size <= query->bytes_max || share * SERIES_MAX <= SERIES_LEAST)
            break;
        share *= 0.9 * (double)query->bytes_max / (double)size;
        free(text);
    }
    buffer_release(&excerpt.slices);
    return text;
}
