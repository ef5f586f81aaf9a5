#include "analysis/folding.h"

#include <stdlib.h>

struct folding {
    const struct analysis *analysis;
    struct buffer lines, path;
    struct map positions;
};

/* A semicolon separates frames, so it cannot stay in a name. */
static char *name_for_frame(const char *name)
{
    char *safe = safe_for_terminal(name);
    for (char *semicolon = safe; (semicolon = strchr(semicolon, ';'));)
        *semicolon = ':';
    return safe;
}

static void append_frame(struct buffer *path, const char *name)
{
    char *safe = name_for_frame(name);
    buffer_append(path, ";", path->size > 0);
    buffer_append(path, safe, strlen(safe));
    free(safe);
}

static void add_line(struct folding *folding, double weight)
{
    const char *path = (const char *)folding->path.data;
    struct folded_line *line =
        FIND_OR_ADD(&folding->lines, &folding->positions, hash_text(path), struct folded_line);
    line->path = line->path ? line->path : copy_of(path);
    line->weight += weight;
    buffer_clear(&folding->path);
}

/* An instrumented function is a region already, so its frame and those of its callers are left out.
 */
static void write_stack(const struct samples *samples, uint32_t leaf, struct buffer *path)
{
    struct buffer stacks = {0};
    for (uint32_t at = leaf; at != NONE; at = samples_stack(samples, at)->parent)
        *PUSH(&stacks, const struct stack *) = samples_stack(samples, at);
    const char *region = "";
    size_t end_of_regions = 0;
    for (size_t i = BUFFER_COUNT(&stacks, const struct stack *); i-- > 0;) {
        const struct stack *stack = BUFFER_ITEMS(&stacks, const struct stack *)[i];
        if (stack->code == NONE)
            append_frame(path, samples_function(samples, stack->function)->name);
        if (stack->region != NONE) {
            region = samples_function(samples, stack->function)->name;
            end_of_regions = path->size;
        }
        const struct code *code = stack->code == NONE ? NULL : samples_code(samples, stack->code);
        for (uint32_t frame = 0; code && frame < code->frame_count; frame++) {
            const char *name = samples_frame(samples, code->first_frame + frame)->function;
            if (strcmp(name, region) == 0)
                path->size = end_of_regions;
            else
                append_frame(path, name);
        }
    }
    must_have(buffer_extend(path, 1));
    buffer_release(&stacks);
}

/* For each stack, the node of the call tree that has its regions, or NONE. */
static uint32_t *find_nodes(const struct analysis *analysis)
{
    const struct samples *samples = &analysis->samples;
    uint32_t *nodes = allocate(samples_count_stacks(samples), sizeof *nodes);
    for (uint32_t i = 0; i < samples_count_stacks(samples); i++) {
        const struct stack *stack = samples_stack(samples, i);
        nodes[i] = stack->parent == NONE ? NONE : nodes[stack->parent];
        uint32_t child =
            stack->region == NONE ? NONE : analysis_find_child(analysis, nodes[i], stack->region);
        if (child == NONE && stack->parent == NONE && stack->region != NONE)
            child = (uint32_t)map_get(&analysis->forked, stack->region) - 1;
        nodes[i] = child == NONE ? nodes[i] : child;
    }
    return nodes;
}

/* The stacks of OpenMP's workers begin at their parallel region. */
static void write_callers_of_fork(struct folding *folding, const uint32_t *nodes, uint32_t stack)
{
    const struct analysis *analysis = folding->analysis;
    while (samples_stack(&analysis->samples, stack)->parent != NONE)
        stack = samples_stack(&analysis->samples, stack)->parent;
    if (nodes[stack] == NONE || analysis_node(analysis, nodes[stack])->parent == NONE)
        return;
    analysis_path(analysis, analysis_node(analysis, nodes[stack])->parent, ";", NULL,
                  &folding->path);
    folding->path.size--;
}

/* A region's time is exact. Its samples take their part of it, and never more than all. Time
 * whose regions are not known is in their exact times already. */
static void split_by_samples(struct folding *folding, double *weights)
{
    const struct samples *samples = &folding->analysis->samples;
    uint32_t *nodes = find_nodes(folding->analysis);
    double *sampled = allocate(analysis_node_count(folding->analysis), sizeof *sampled);
    for (uint32_t i = 0; i < samples_count_stacks(samples); i++)
        if (nodes[i] != NONE)
            sampled[nodes[i]] += (double)samples_stack(samples, i)->ns;
    for (uint32_t i = 0; i < samples_count_stacks(samples); i++) {
        double weight = (double)samples_stack(samples, i)->ns;
        if (weight == 0 || samples_is_unplaced(samples, samples_stack(samples, i)))
            continue;
        if (nodes[i] != NONE)
            weight *= MIN_OF(weights[nodes[i]] / sampled[nodes[i]], 1.0);
        write_callers_of_fork(folding, nodes, i);
        write_stack(samples, i, &folding->path);
        add_line(folding, weight);
    }
    for (uint32_t node = 0; node < analysis_node_count(folding->analysis); node++)
        weights[node] -= MIN_OF(weights[node], sampled[node]);
    free(sampled);
    free(nodes);
}

struct buffer folded_lines_of(const struct analysis *analysis, size_t quantity)
{
    const struct trace *trace = analysis->trace;
    struct folding folding = {.analysis = analysis};
    struct region *regions = BUFFER_ITEMS(&trace->regions, struct region);
    for (uint32_t region = 0; region < trace_count_regions(trace); region++)
        regions[region].name = name_for_frame(regions[region].name);
    double *weights = allocate(analysis_node_count(analysis), sizeof *weights);
    for (uint32_t node = 0; node < analysis_node_count(analysis); node++) {
        double total = table_row(analysis, &analysis->by_node, node)[quantity].total;
        weights[node] = quantity == EXCLUSIVE ? 1e9 * trace_seconds(trace, total) : total;
    }
    if (quantity == EXCLUSIVE)
        split_by_samples(&folding, weights);
    for (uint32_t node = 0; node < analysis_node_count(analysis); node++) {
        if (weights[node] < 0.5)
            continue;
        analysis_path(analysis, node, ";", NULL, &folding.path);
        add_line(&folding, weights[node]);
    }
    free(weights);
    buffer_release(&folding.path);
    map_release(&folding.positions);
    return folding.lines;
}

void folded_lines_release(struct buffer *lines)
{
    for (size_t i = 0; i < BUFFER_COUNT(lines, struct folded_line); i++)
        free(BUFFER_ITEMS(lines, struct folded_line)[i].path);
    buffer_release(lines);
}
