#include "profile/shape.h"

#include "profile/ledger.h"

#include <string.h>

enum {
    FIRST_SHIFT = 20,
    LAST_SHIFT = 57
};

struct shape shape_from(uint64_t origin)
{
    return (struct shape){.origin = origin, .shift = FIRST_SHIFT, .bins.paged = true};
}

static size_t width_of(const struct shape *shape)
{
    return ACTIVITY_COUNT + shape->counter_count;
}

static double *bin_at(const struct shape *shape, uint64_t number)
{
    return BUFFER_ITEMS(&shape->bins, double) + number * width_of(shape);
}

static uint64_t number_at(const struct shape *shape, uint64_t tick)
{
    return tick > shape->origin ? (tick - shape->origin) >> shape->shift : 0;
}

static uint64_t end_of(const struct shape *shape, uint64_t number)
{
    return shape->origin + ((number + 1) << shape->shift);
}

static bool allocate_bins(struct shape *shape)
{
    return buffer_slot(&shape->bins, SHAPE_BINS - 1, width_of(shape) * sizeof(double));
}

static void double_width(struct shape *shape)
{
    for (size_t number = 0; number < SHAPE_BINS / 2; number++)
        for (size_t i = 0; i < width_of(shape); i++)
            bin_at(shape, number)[i] =
                bin_at(shape, 2 * number)[i] + bin_at(shape, 2 * number + 1)[i];
    memset(bin_at(shape, SHAPE_BINS / 2), 0, shape->bins.size / 2);
    shape->shift++;
}

/* Spreads an amount evenly over a stretch of time. */
static void spread(struct shape *shape, size_t column, double amount, uint64_t from, uint64_t to)
{
    uint64_t number = number_at(shape, from);
    for (; number < number_at(shape, to); number++) {
        double part = amount * (double)(end_of(shape, number) - from) / (double)(to - from);
        bin_at(shape, number)[column] += part;
        amount -= part;
        from = end_of(shape, number);
    }
    bin_at(shape, number)[column] += amount;
}

static double rise(const struct shape *shape, size_t counter, uint64_t earlier, uint64_t later)
{
    return shape->reals >> counter & 1 ? real_of(later) - real_of(earlier)
                                       : (double)(int64_t)(later - earlier);
}

bool shape_settle(struct shape *shape, const struct moment *now, enum activity next)
{
    size_t values_size = shape->counter_count * sizeof now->values[0];
    if (shape->bin_end == 0) {
        if (!allocate_bins(shape))
            return false;
        shape->settled_tick = shape->last_tick = MIN_OF(shape->origin, now->tick);
        memcpy(shape->settled_values, now->values, values_size);
        memcpy(shape->last_values, now->values, values_size);
    }
    while (number_at(shape, now->tick) >= SHAPE_BINS)
        double_width(shape);

    spread(shape, shape->activity, (double)(now->tick - shape->settled_tick), shape->settled_tick,
           now->tick);
    double *last_bin = bin_at(shape, number_at(shape, shape->last_tick));
    for (size_t i = 0; i < shape->counter_count; i++) {
        last_bin[ACTIVITY_COUNT + i] +=
            rise(shape, i, shape->settled_values[i], shape->last_values[i]);
        spread(shape, ACTIVITY_COUNT + i, rise(shape, i, shape->last_values[i], now->values[i]),
               shape->last_tick, now->tick);
        shape->settled_values[i] = shape->last_values[i] = now->values[i];
    }
    shape->settled_tick = shape->last_tick = now->tick;
    shape->activity = next;
    shape->bin_end = end_of(shape, number_at(shape, now->tick));
    return true;
}

void shape_put_bins(const struct shape *shape, struct buffer *out)
{
    size_t count = shape->bin_end > 0 ? number_at(shape, shape->last_tick) + 1 : 0;
    buffer_put_number(out, shape->shift);
    buffer_put_number(out, count);
    for (size_t i = 0; i < count * width_of(shape); i++)
        buffer_put_real(out, bin_at(shape, 0)[i]);
}

void shape_save(const struct shape *shape, struct buffer *out)
{
    const uint64_t fields[] = {shape->origin, shape->activity, shape->settled_tick,
                               shape->last_tick};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_put_number(out, fields[i]);
    ledger_put_row(out, shape->settled_values, shape->counter_count);
    ledger_put_row(out, shape->last_values, shape->counter_count);
    shape_put_bins(shape, out);
}

bool shape_restore(struct shape *shape, struct cursor *in)
{
    shape->origin = cursor_number(in) & INT64_MAX;
    shape->activity = (enum activity)(cursor_number(in) % ACTIVITY_COUNT);
    shape->settled_tick = cursor_number(in);
    shape->last_tick = cursor_number(in);
    ledger_take_row(in, shape->settled_values, shape->counter_count);
    ledger_take_row(in, shape->last_values, shape->counter_count);
    uint64_t shift = cursor_number(in);
    uint64_t count = cursor_number(in);
    shape->shift = (unsigned)MIN_OF(shift, (uint64_t)LAST_SHIFT);
    if (count == 0)
        return !in->failed;
    if (count > SHAPE_BINS || count != number_at(shape, shape->last_tick) + 1 ||
        shape->settled_tick > shape->last_tick || !allocate_bins(shape))
        return false;
    shape->bin_end = end_of(shape, count - 1);
    for (size_t i = 0; i < count * width_of(shape); i++)
        bin_at(shape, 0)[i] = cursor_real(in);
    return !in->failed;
}
