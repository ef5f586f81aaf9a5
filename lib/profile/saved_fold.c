#include "profile/saved_fold.h"

static void put_all(struct buffer *out, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_put_number(out, numbers[i]);
}

#define PUT_ALL(out, ...)                                                                          \
    put_all(out, (const uint64_t[]){__VA_ARGS__},                                                  \
            sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

void saved_fold_put(const struct fold *fold, struct buffer *out)
{
    PUT_ALL(out, fold->counter_set, fold->counter_count, fold->reals, fold->flags,
            fold->spill_ticks, fold_top_layer(fold));
    put_all(out, BUFFER_ITEMS(&fold->rewind_points, uint64_t), fold_top_layer(fold));
    buffer_put_number(out, fold_path_count(fold) - 1);
    for (size_t i = 1; i < fold_path_count(fold); i++)
        PUT_ALL(out, fold_path(fold, i)->parent, fold_path(fold, i)->region,
                fold_path(fold, i)->activity);
    buffer_put_number(out, fold_depth(fold));
    for (size_t depth = 1; depth <= fold_depth(fold); depth++) {
        const struct open_visit *visit = fold_visit(fold, depth);
        PUT_ALL(out, visit->tick, visit->path, visit->region, visit->layer, visit->activity,
                visit->is_counted, visit->is_discarded, visit->is_resumed);
        put_all(out, visit->values, fold->counter_count);
    }
    ledger_save(&fold->calls, fold_top_layer(fold), out);
    traffic_save(&fold->traffic, fold_top_layer(fold), out);
    sequences_save(&fold->sequences, out);
    shape_save(&fold->shape, out);
    keyed_ledger_save(&fold->files, fold_top_layer(fold), out);
}

static uint64_t take_below(struct cursor *in, uint64_t limit)
{
    uint64_t number = cursor_number(in);
    in->failed |= number >= limit;
    return in->failed ? 0 : number;
}

static bool take_paths(struct fold *fold, struct cursor *in)
{
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        uint32_t parent = (uint32_t)take_below(in, fold_path_count(fold));
        uint32_t region = (uint32_t)take_below(in, REGION_OF_THROTTLED_CALLS + 1);
        if (!fold_add_path(fold, parent, region, (enum activity)take_below(in, ACTIVITY_COUNT)))
            return false;
    }
    return !in->failed;
}

static bool take_visits(struct fold *fold, struct cursor *in)
{
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        struct open_visit *visit = buffer_extend(&fold->visits, fold->visit_size);
        if (!visit)
            return false;
        visit->tick = cursor_number(in);
        visit->path = (uint32_t)take_below(in, fold_path_count(fold));
        visit->region = (uint32_t)take_below(in, REGION_ID_MAX + 1);
        visit->layer = (uint16_t)take_below(in, fold_top_layer(fold) + 1);
        visit->activity = (uint8_t)take_below(in, ACTIVITY_COUNT);
        visit->is_counted = cursor_number(in);
        visit->is_discarded = cursor_number(in);
        visit->is_resumed = cursor_number(in);
        for (size_t i = 0; i < fold->counter_count; i++)
            visit->values[i] = cursor_number(in);
    }
    return !in->failed;
}

bool saved_fold_take(struct fold *fold, struct cursor in)
{
    uint32_t set = (uint32_t)cursor_number(&in);
    size_t counter_count = take_below(&in, COUNTERS_PER_SET_MAX + 1);
    if (!fold_set_counters(fold, set, counter_count, cursor_number(&in)))
        return false;
    fold->flags = cursor_number(&in);
    fold->spill_ticks = cursor_number(&in);
    size_t top = take_below(&in, REWIND_LAYERS_MAX + 1);
    for (size_t layer = 1; layer <= top; layer++)
        buffer_append(&fold->rewind_points, &(uint64_t){cursor_number(&in)}, sizeof(uint64_t));
    return !fold->rewind_points.failed && take_paths(fold, &in) && take_visits(fold, &in) &&
           ledger_restore(&fold->calls, top, fold_path_count(fold), &in) &&
           traffic_restore(&fold->traffic, top, &in) && sequences_restore(&fold->sequences, &in) &&
           shape_restore(&fold->shape, &in) &&
           /* The checkpoint of an earlier release ends before this part. */
           (cursor_left(&in) == 0 || keyed_ledger_restore(&fold->files, top, &in));
}
