#include "profile/fold.h"

#include "journal/paradigms.h"

enum activity fold_activity(uint64_t paradigm, uint64_t role)
{
    if (role == ROLE_FILE_IO || role == ROLE_FILE_METADATA)
        return ACTIVITY_IO;
    return paradigm == PARADIGM_MPI ? ACTIVITY_MPI : ACTIVITY_COMPUTE;
}

static uint64_t child_key(uint32_t parent, uint32_t region)
{
    return (uint64_t)parent << 32 | region;
}

uint32_t fold_add_path(struct fold *fold, uint32_t parent, uint32_t region, enum activity activity)
{
    uint32_t index = (uint32_t)fold_path_count(fold);
    buffer_append(&fold->paths, &(struct path){parent, region, 0, 0, activity},
                  sizeof(struct path));
    fold->consumer.failed |=
        fold->paths.failed || !map_put(&fold->children, child_key(parent, region), index);
    return fold->consumer.failed ? 0 : index;
}

/* 0 if the visit has to merge into its parent. */
static NOINLINE uint32_t find_child(struct fold *fold, uint32_t parent, uint32_t region)
{
    uint32_t child = (uint32_t)map_get(&fold->children, child_key(parent, region));
    if (child)
        return child;
    enum activity own = region > REGION_ID_MAX ? ACTIVITY_COMPUTE : fold->activity_of(fold, region);
    if (fold_path_count(fold) > (own == ACTIVITY_COMPUTE ? PATHS_MAX : 2 * PATHS_MAX)) {
        fold->flags |= PROFILE_MERGES_PATHS;
        return 0;
    }
    return fold_add_path(fold, parent, region,
                         own == ACTIVITY_COMPUTE ? fold_path(fold, parent)->activity : own);
}

/* Programs repeat themselves, so the child that came after the last one before is tried first. */
static ALWAYS_INLINE uint32_t child_of(struct fold *fold, uint32_t parent, uint32_t region)
{
    uint32_t last = fold_path(fold, parent)->last_child;
    uint32_t child = fold_path(fold, last)->next_sibling;
    if (unlikely(!child || fold_path(fold, child)->region != region)) {
        child = find_child(fold, parent, region);
        if (last)
            fold_path(fold, last)->next_sibling = child;
    }
    fold_path(fold, parent)->last_child = child;
    return child;
}

static ALWAYS_INLINE struct open_visit *innermost(const struct fold *fold)
{
    return (struct open_visit *)(void *)(fold->visits.data + fold->visits.size - fold->visit_size);
}

static NOINLINE bool grow_visits(struct fold *fold)
{
    size_t size = fold->visits.size;
    bool has_grown = buffer_extend(&fold->visits, fold->visit_size);
    fold->visits.size = size;
    return has_grown;
}

/* A split visit was last one level further in, and keeps its rewind point. */
static NOINLINE void continue_split(struct fold *fold, struct open_visit *visit)
{
    const struct open_visit *before = (const void *)((const uint8_t *)visit + fold->visit_size);
    visit->layer = (uint16_t)MIN_OF((size_t)before->layer, fold_top_layer(fold));
    visit->is_discarded = before->is_discarded;
}

static ALWAYS_INLINE int enter_with(struct fold *fold, uint32_t region, unsigned marks,
                                    size_t counter_count)
{
    const struct moment *now = &fold->consumer.now;
    if (unlikely(fold->visits.size + fold->visit_size > fold->visits.capacity) &&
        !grow_visits(fold))
        return 1;
    const struct open_visit *outer = innermost(fold);
    fold->visits.size += fold->visit_size;
    struct open_visit *visit = innermost(fold);
    visit->layer = (uint16_t)fold_top_layer(fold);
    visit->is_discarded = false;
    if (unlikely(marks & VISIT_SPLIT))
        continue_split(fold, visit);
    uint32_t path = unlikely(visit->is_discarded) ? 0 : child_of(fold, outer->path, region);
    enum activity activity = path ? fold_path(fold, path)->activity : outer->activity;
    visit->tick = now->tick;
    visit->path = path ? path : outer->path;
    visit->region = region;
    visit->activity = (uint8_t)activity;
    visit->is_counted = path != 0;
    visit->is_resumed = marks & VISIT_RESUMED;
    for (size_t i = 0; i < counter_count; i++)
        visit->values[i] = now->values[i];
    return !shape_note(&fold->shape, now, activity, counter_count);
}

static NOINLINE void add_reals(const struct fold *fold, const struct open_visit *visit,
                               uint64_t *sums)
{
    const uint64_t *values = fold->consumer.now.values;
    for (size_t i = 0; i < fold->counter_count; i++)
        sums[i] = fold->reals >> i & 1
                      ? bits_of(real_of(sums[i]) + (real_of(values[i]) - real_of(visit->values[i])))
                      : sums[i] + (values[i] - visit->values[i]);
}

static ALWAYS_INLINE void add_visit(uint64_t *row, uint64_t tick, uint64_t ticks, uint64_t visits)
{
    row[COLUMN_MOST] = MAX_OF(row[COLUMN_MOST], ticks);
    row[COLUMN_LEAST] = MAX_OF(row[COLUMN_LEAST], ~ticks);
    row[COLUMN_LAST_LEAVE] = tick + ticks;
    row[COLUMN_FIRST_ENTER] = MAX_OF(row[COLUMN_FIRST_ENTER], ~tick);
    row[COLUMN_VISITS] += visits;
    row[COLUMN_TICKS] += ticks;
    row[COLUMN_HISTOGRAM + MIN_OF(size_class_of(ticks), HISTOGRAM_BUCKETS - 1U)]++;
}

static ALWAYS_INLINE int leave_with(struct fold *fold, uint64_t visits, size_t counter_count)
{
    const struct moment *now = &fold->consumer.now;
    if (unlikely(fold->visits.size == fold->visit_size))
        return 0;
    const struct open_visit *visit = innermost(fold);
    fold->visits.size -= fold->visit_size;
    if (likely(visit->is_counted)) {
        uint64_t *row = ledger_row(&fold->calls, visit->path, visit->layer);
        if (unlikely(!row))
            return 1;
        add_visit(row, visit->tick, now->tick - visit->tick, visit->is_resumed ? 0 : visits);
        if (unlikely(fold->reals))
            add_reals(fold, visit, row + COLUMN_COUNTERS);
        else
            for (size_t i = 0; i < counter_count; i++)
                row[COLUMN_COUNTERS + i] += now->values[i] - visit->values[i];
    }
    return !shape_note(&fold->shape, now, innermost(fold)->activity, counter_count);
}

static int on_enter(struct consumer *consumer, uint32_t region, unsigned marks)
{
    struct fold *fold = (struct fold *)consumer;
    return enter_with(fold, region, marks, fold->counter_count);
}

static int on_leave(struct consumer *consumer, uint32_t region, unsigned marks)
{
    (void)region, (void)marks;
    struct fold *fold = (struct fold *)consumer;
    return leave_with(fold, 1, fold->counter_count);
}

/* The usual two counters get loops of a known length. */
static int on_enter_with_two(struct consumer *consumer, uint32_t region, unsigned marks)
{
    return enter_with((struct fold *)consumer, region, marks, 2);
}

static int on_leave_with_two(struct consumer *consumer, uint32_t region, unsigned marks)
{
    (void)region, (void)marks;
    return leave_with((struct fold *)consumer, 1, 2);
}

/* It declines all that would need more than a known row: a new path, a rewind, another bin. */
static bool on_brief_visit(struct consumer *consumer, uint32_t region, uint64_t tick,
                           uint64_t ticks, uint64_t clocks, uint64_t clock_ns)
{
    struct fold *fold = (struct fold *)consumer;
    struct path *parent = fold_path(fold, innermost(fold)->path);
    uint32_t child = parent->last_child;
    if (fold_path(fold, child)->region != region)
        child = fold_path(fold, child)->next_sibling;
    const struct path *path = fold_path(fold, child);
    if (unlikely(!child || path->region != region || path->activity != fold->shape.activity ||
                 tick + ticks >= fold->shape.bin_end || fold->rewind_points.size > 0 ||
                 fold->reals || !ledger_has_row(&fold->calls, child)))
        return false;
    parent->last_child = child;
    uint64_t *row = BUFFER_ITEMS(&fold->calls.rows, uint64_t) + child * fold->calls.width;
    add_visit(row, tick, ticks, 1);
    for (clocks &= fold->counter_mask; clocks; clocks &= clocks - 1)
        row[COLUMN_COUNTERS + __builtin_ctzll(clocks)] += clock_ns;
    return true;
}

static void on_counted_calls(struct consumer *consumer, enum record_kind kind,
                             const struct call_count *counts, size_t size)
{
    struct fold *fold = (struct fold *)consumer;
    bool are_polls = kind == RECORD_FAILED_POLLS;
    bool failed =
        on_enter(consumer, are_polls ? REGION_OF_FAILED_POLLS : REGION_OF_THROTTLED_CALLS, 0);
    for (const struct call_count *count = counts; count < counts + size && !failed; count++) {
        if (are_polls)
            failed = !traffic_note_polls(&fold->traffic, fold_top_layer(fold), count->region,
                                         count->calls);
        else
            failed = on_enter(consumer, count->region, 0) ||
                     leave_with(fold, count->calls, fold->counter_count);
    }
    consumer->failed |= failed || on_leave(consumer, 0, 0);
}

static bool set_rewind_points(struct fold *fold, uint64_t open)
{
    size_t wanted = (size_t)MIN_OF(open, (uint64_t)REWIND_LAYERS_MAX);
    for (; fold_top_layer(fold) > wanted; fold->rewind_points.size -= sizeof(uint64_t))
        if (!ledger_keep(&fold->calls, fold_top_layer(fold)) ||
            !ledger_keep(&fold->traffic.totals.ledger, fold_top_layer(fold)) ||
            !ledger_keep(&fold->files.ledger, fold_top_layer(fold)))
            return false;
    for (size_t depth = fold_depth(fold); fold_visit(fold, depth)->layer > wanted; depth--)
        fold_visit(fold, depth)->layer = (uint16_t)wanted;
    while (fold_top_layer(fold) < wanted && !fold->rewind_points.failed)
        buffer_append(&fold->rewind_points, &fold->consumer.now.offset, sizeof(uint64_t));
    return !fold->rewind_points.failed;
}

/* A visit goes with its Enter. So those that began earlier stay whole, and those that are still
 * open pass what they will hold on to their parent. */
static bool discard(struct fold *fold, const struct discard_record *record)
{
    uint64_t from = record->from;
    if (from < fold->head_end && fold->consumer.now.offset > fold->head_end)
        fold->void_from = MIN_OF(fold->void_from, from);
    size_t kept = fold_top_layer(fold);
    for (; kept > 0 && BUFFER_ITEMS(&fold->rewind_points, uint64_t)[kept - 1] > from; kept--) {
        ledger_discard(&fold->calls, kept);
        ledger_discard(&fold->traffic.totals.ledger, kept);
        ledger_discard(&fold->files.ledger, kept);
    }
    if (kept == REWIND_LAYERS_MAX)
        fold->flags |= PROFILE_MISSES_DISCARDS;
    size_t depth = fold_depth(fold);
    while (fold_visit(fold, depth)->layer > kept)
        depth--;
    for (uint32_t path = fold_visit(fold, depth)->path; ++depth <= fold_depth(fold);) {
        struct open_visit *visit = fold_visit(fold, depth);
        visit->path = path;
        visit->is_counted = false;
        visit->is_discarded = true;
    }
    return record->open == 0 || set_rewind_points(fold, record->open - 1);
}

/* A call that only completes a transfer, such as MPI_Wait, may have waited for much else. */
static uint64_t ticks_in_file_call(const struct fold *fold)
{
    const struct open_visit *call = innermost(fold);
    return call->activity == ACTIVITY_IO ? fold->consumer.now.tick - call->tick : 0;
}

static void on_record(struct consumer *consumer, const struct record *record)
{
    struct fold *fold = (struct fold *)consumer;
    if (record->family == FAMILY_MPI)
        consumer->failed |=
            !sequences_note(&fold->sequences, record) ||
            !traffic_note(&fold->traffic, fold_top_layer(fold), innermost(fold)->region, record);
    else if (record->family == FAMILY_IO)
        consumer->failed |=
            !file_totals_note(&fold->files, fold_top_layer(fold), record, ticks_in_file_call(fold));
    else if (record->kind == RECORD_SPILL)
        fold->spill_ticks += record->spill.ticks;
    else if (record->kind == RECORD_REWIND_POINTS)
        consumer->failed |= !set_rewind_points(fold, record->rewind_points.open);
    else if (record->kind == RECORD_DISCARD)
        consumer->failed |= !discard(fold, &record->discard);
}

bool fold_set_counters(struct fold *fold, uint32_t set, size_t count, uint64_t reals)
{
    fold->counter_set = set;
    fold->counter_count = fold->shape.counter_count = count;
    fold->reals = fold->shape.reals = fold->calls.reals = reals;
    fold->counter_mask = count > 0 ? UINT64_MAX >> (64 - count) : 0;
    fold->calls.width = COLUMN_COUNTERS + count;
    fold->calls.first_real = COLUMN_COUNTERS;
    fold->consumer.enter = count == 2 ? on_enter_with_two : on_enter;
    fold->consumer.leave = count == 2 ? on_leave_with_two : on_leave;
    fold->visit_size = sizeof(struct open_visit) + count * sizeof(uint64_t);
    buffer_clear(&fold->visits);
    return buffer_extend(&fold->visits, fold->visit_size);
}

bool fold_begin(struct fold *fold, uint64_t origin)
{
    *fold = (struct fold){.consumer = {.brief_visit = on_brief_visit,
                                       .record = on_record,
                                       .counted_calls = on_counted_calls},
                          .paths.paged = true,
                          .calls = ledger_of(COLUMN_COUNTERS, COLUMN_VISITS),
                          .visits.paged = true,
                          .rewind_points.paged = true,
                          .void_from = UINT64_MAX,
                          .traffic = traffic_table_empty(),
                          .files = file_totals_empty(),
                          .sequences = {.rows.paged = true, .limit = SEQUENCES_MAX},
                          .shape = shape_from(origin)};
    return BUFFER_PUSH(&fold->paths, struct path) && fold_set_counters(fold, 0, 0, 0);
}

bool fold_end(struct fold *fold)
{
    fold->flags |= fold->traffic.has_merged ? PROFILE_MERGES_TRAFFIC : 0;
    return set_rewind_points(fold, 0) &&
           shape_settle(&fold->shape, &fold->consumer.now, ACTIVITY_COMPUTE);
}

void fold_release(struct fold *fold)
{
    buffer_release(&fold->paths);
    map_release(&fold->children);
    ledger_release(&fold->calls);
    buffer_release(&fold->visits);
    buffer_release(&fold->rewind_points);
    keyed_ledger_release(&fold->traffic.totals);
    keyed_ledger_release(&fold->files);
    sequences_release(&fold->sequences);
    buffer_release(&fold->shape.bins);
}
