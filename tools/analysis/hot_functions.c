#include "analysis/hot_functions.h"

#include "common/support.h"

#include <stdlib.h>

struct totals {
    const struct samples *samples;
    struct hot_function *functions;
    uint32_t *last_stack; /* for each function, the last that added to its total, plus one */
    struct map positions;
};

static void add_part(struct totals *totals, uint32_t function, enum split split, struct part part)
{
    uint64_t key = hash_mix(hash_mix(hash_text(part.name), part.line),
                            (uint64_t)function * SPLIT_COUNT + split);
    struct part *sum = FIND_OR_ADD(&totals->functions[function].parts[split], &totals->positions,
                                   key, struct part);
    part.ns += sum->ns;
    *sum = part;
}

static const struct function *function_of(const struct samples *samples, uint32_t stack)
{
    return samples_function(samples, samples_stack(samples, stack)->function);
}

/* The program's own regions are not on its stack, but an MPI call is. */
static bool is_frame(const struct samples *samples, uint32_t stack)
{
    return stack != NONE && (function_of(samples, stack)->kind != SAMPLE_REGION ||
                             function_of(samples, stack)->is_mpi);
}

static void add_self(struct totals *totals, const struct stack *leaf)
{
    const struct samples *samples = totals->samples;
    uint32_t region = leaf->parent;
    while (region != NONE && samples_stack(samples, region)->region == NONE)
        region = samples_stack(samples, region)->parent;
    if (region != NONE)
        add_part(totals, leaf->function, SPLIT_BY_REGION,
                 (struct part){function_of(samples, region)->name, 0, leaf->ns});
    else if (samples_is_unplaced(samples, leaf))
        add_part(totals, leaf->function, SPLIT_BY_REGION,
                 (struct part){"(not known)", 0, leaf->ns});
    if (leaf->code == NONE)
        return;
    const struct code *code = samples_code(samples, leaf->code);
    const struct source_frame *frame =
        samples_frame(samples, code->first_frame + code->frame_count - 1);
    if (frame->line > 0)
        add_part(totals, leaf->function, SPLIT_BY_LINE,
                 (struct part){frame->file, frame->line, leaf->ns});
    if (code->frame_count > 1)
        add_part(totals, leaf->function, SPLIT_BY_INLINED,
                 (struct part){frame->function, 0, leaf->ns});
}

/* A recursive function counts once, for the caller of its outermost frame. */
static void add_totals(struct totals *totals, uint32_t leaf, struct buffer *path)
{
    const struct samples *samples = totals->samples;
    uint64_t ns = samples_stack(samples, leaf)->ns;
    enum sample_kind kind = function_of(samples, leaf)->kind;
    bool has_stack = kind == SAMPLE_CODE || kind == SAMPLE_REGION;
    buffer_clear(path);
    for (uint32_t at = leaf; at == leaf || (has_stack && is_frame(samples, at));
         at = samples_stack(samples, at)->parent)
        *PUSH(path, uint32_t) = samples_stack(samples, at)->function;
    const uint32_t *functions = BUFFER_ITEMS(path, uint32_t);
    for (size_t count = BUFFER_COUNT(path, uint32_t), i = count; i-- > 0;) {
        if (totals->last_stack[functions[i]] == leaf + 1)
            continue;
        totals->last_stack[functions[i]] = leaf + 1;
        totals->functions[functions[i]].total_ns += ns;
        if (i + 1 < count)
            add_part(totals, functions[i], SPLIT_BY_CALLER,
                     (struct part){samples_function(samples, functions[i + 1])->name, 0, ns});
    }
}

static int by_size(const void *a, const void *b)
{
    const struct part *first = a;
    const struct part *second = b;
    if (first->ns != second->ns)
        return first->ns > second->ns ? -1 : 1;
    int order = strcmp(first->name, second->name);
    return order ? order : (first->line > second->line) - (first->line < second->line);
}

static int by_self_time(const void *a, const void *b)
{
    const struct hot_function *first = a;
    const struct hot_function *second = b;
    if (first->function->self_ns != second->function->self_ns)
        return first->function->self_ns > second->function->self_ns ? -1 : 1;
    if (first->total_ns != second->total_ns)
        return first->total_ns > second->total_ns ? -1 : 1;
    return strcmp(first->function->name, second->function->name);
}

struct buffer hot_functions_of(const struct samples *samples)
{
    uint32_t count = samples_count_functions(samples);
    struct totals totals = {.samples = samples,
                            .functions = allocate(count, sizeof *totals.functions),
                            .last_stack = allocate(count, sizeof *totals.last_stack)};
    struct buffer path = {0};
    for (uint32_t stack = 0; stack < samples_count_stacks(samples); stack++) {
        if (samples_stack(samples, stack)->ns == 0)
            continue;
        add_self(&totals, samples_stack(samples, stack));
        add_totals(&totals, stack, &path);
    }
    struct buffer list = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct hot_function *hot = &totals.functions[i];
        hot->function = samples_function(samples, i);
        for (size_t split = 0; split < SPLIT_COUNT; split++)
            SORT(&hot->parts[split], struct part, by_size);
        if (hot->total_ns > 0)
            *PUSH(&list, struct hot_function) = *hot;
    }
    SORT(&list, struct hot_function, by_self_time);
    buffer_release(&path);
    map_release(&totals.positions);
    free(totals.last_stack);
    free(totals.functions);
    return list;
}
