#include "analysis/samples.h"

#include "common/support.h"

#include <stdlib.h>

struct loader {
    struct samples *samples;
    struct profile_file *file;
    struct buffer texts; /* of char * */
    struct map functions, codes, stacks;
};

static const char *const names_of_kinds[] = {[SAMPLE_CUT] = "(unknown callers)",
                                             [SAMPLE_OFF_CPU] = "(off the CPU)",
                                             [SAMPLE_IN_KERNEL] = "(in the kernel)",
                                             [SAMPLE_UNSEEN] = "(not sampled)"};

/* Static functions of one name differ in their source file or their library. */
static uint32_t function_for(struct loader *loader, struct function function)
{
    uint64_t key = function.kind;
    const char *const texts[] = {function.name, function.binary, function.home};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        key = hash_mix(key, hash_text(texts[i]));
    if (!map_get(&loader->functions, key)) {
        *PUSH(&loader->samples->functions, struct function) = function;
        remember(&loader->functions, key, samples_count_functions(loader->samples));
    }
    return (uint32_t)map_get(&loader->functions, key) - 1;
}

static const char *take_text(struct loader *loader, struct cursor *fields)
{
    uint64_t number = cursor_number(fields);
    if (number == 0)
        *PUSH(&loader->texts, char *) = copy_of(cursor_text(fields));
    size_t count = BUFFER_COUNT(&loader->texts, char *);
    profile_file_require(loader->file, number <= count);
    return ((char **)must_have(loader->texts.data))[(number ? number : count) - 1];
}

static void read_code(struct loader *loader, struct cursor *fields)
{
    struct samples *samples = loader->samples;
    uint64_t id = cursor_number(fields);
    struct function function = {.binary = take_text(loader, fields), .kind = SAMPLE_CODE};
    struct code code = {.first_frame = samples_count_frames(samples)};
    while (cursor_number(fields)) {
        struct source_frame frame = {.function = take_text(loader, fields)};
        const char *home = take_text(loader, fields);
        frame.file = take_text(loader, fields);
        frame.line = (uint32_t)cursor_number(fields);
        *PUSH(&samples->frames, struct source_frame) = frame;
        if (code.frame_count++ == 0) {
            function.name = frame.function;
            function.home = home;
            code.function = function_for(loader, function);
        }
    }
    profile_file_require(loader->file, !fields->failed && code.frame_count > 0);
    *PUSH(&samples->codes, struct code) = code;
    remember(&loader->codes, id, samples_count_codes(samples));
}

static struct stack describe(struct loader *loader, enum sample_kind kind, uint64_t id)
{
    const struct trace *trace = loader->file->trace;
    struct stack stack = {.region = NONE, .code = NONE};
    struct function function = {.binary = "", .home = "", .kind = kind};
    if (kind == SAMPLE_CODE) {
        stack.code = (uint32_t)map_get(&loader->codes, id) - 1;
        profile_file_require(loader->file, stack.code != NONE);
        stack.function = samples_code(loader->samples, stack.code)->function;
        return stack;
    }
    if (kind == SAMPLE_REGION) {
        stack.region = (uint32_t)map_get(&trace->region_ids, id) - 1;
        profile_file_require(loader->file, stack.region != NONE);
        function.name = trace_regions(trace)[stack.region].name;
        function.is_mpi = trace_regions(trace)[stack.region].is_mpi;
    } else {
        function.name = names_of_kinds[kind];
    }
    stack.function = function_for(loader, function);
    return stack;
}

static uint32_t read_stack(struct loader *loader, struct cursor *fields, const struct buffer *known)
{
    uint64_t place = cursor_number(fields);
    uint64_t kind = cursor_number(fields);
    uint64_t id = cursor_number(fields);
    profile_file_require(loader->file, place < BUFFER_COUNT(known, uint32_t) &&
                                           kind <= SAMPLE_CODE && !fields->failed);
    uint32_t parent = BUFFER_ITEMS(known, uint32_t)[place];
    uint64_t key = hash_mix(hash_mix(0, (uint64_t)parent << 32 | kind), id);
    if (!map_get(&loader->stacks, key)) {
        struct stack stack = describe(loader, (enum sample_kind)kind, id);
        stack.parent = parent;
        *PUSH(&loader->samples->stacks, struct stack) = stack;
        remember(&loader->stacks, key, samples_count_stacks(loader->samples));
    }
    return (uint32_t)map_get(&loader->stacks, key) - 1;
}

static void end_rank(struct samples *samples, const struct buffer *stacks, uint32_t rank)
{
    for (size_t i = 1; i < BUFFER_COUNT(stacks, uint32_t); i++) {
        struct function *function = samples_function(
            samples, samples_stack(samples, BUFFER_ITEMS(stacks, uint32_t)[i])->function);
        uint64_t ns = function->running_ns;
        if (ns == 0)
            continue;
        function->running_ns = 0;
        function->self_ns += ns;
        function->least_ns = function->ranks++ ? MIN_OF(function->least_ns, ns) : ns;
        function->busiest = ns > function->most_ns ? rank : function->busiest;
        function->most_ns = MAX_OF(function->most_ns, ns);
    }
}

static void read_rank(struct loader *loader, struct cursor fields, uint32_t rank)
{
    struct samples *samples = loader->samples;
    uint64_t period_ns = cursor_number(&fields);
    samples->period_ns = MAX_OF(samples->period_ns, period_ns);
    samples->lost += cursor_number(&fields);
    uint64_t elapsed_ns = cursor_number(&fields);
    samples->elapsed_ns = MAX_OF(samples->elapsed_ns, elapsed_ns);
    struct buffer stacks = {0};
    *PUSH(&stacks, uint32_t) = NONE;
    while (cursor_left(&fields) > 0) {
        uint32_t index = read_stack(loader, &fields, &stacks);
        *PUSH(&stacks, uint32_t) = index;
        struct stack *stack = samples_stack(samples, index);
        struct function *function = samples_function(samples, stack->function);
        uint64_t count = cursor_number(&fields);
        uint64_t ns = cursor_number(&fields);
        stack->samples += count;
        stack->ns += ns;
        function->samples += count;
        function->running_ns += ns;
        samples->count += count;
        samples->cpu_ns += function->kind == SAMPLE_OFF_CPU ? 0 : ns;
    }
    profile_file_require(loader->file, !fields.failed);
    end_rank(samples, &stacks, rank);
    buffer_release(&stacks);
}

static void conclude(struct samples *samples, const struct selection *selection)
{
    for (uint32_t i = 0; i < samples_count_functions(samples); i++)
        if (samples_function(samples, i)->ranks < selection->rank_count)
            samples_function(samples, i)->least_ns = 0;
    bool *is_cut = allocate(samples_count_stacks(samples), sizeof *is_cut);
    for (uint32_t i = 0; i < samples_count_stacks(samples); i++) {
        const struct stack *stack = samples_stack(samples, i);
        is_cut[i] = samples_function(samples, stack->function)->kind == SAMPLE_CUT ||
                    (stack->parent != NONE && is_cut[stack->parent]);
        samples->cut += is_cut[i] ? stack->samples : 0;
    }
    free(is_cut);
}

void samples_load(struct samples *samples, struct profile_file *file,
                  const struct selection *selection)
{
    struct loader loader = {.samples = samples, .file = file};
    for (struct cursor fields = profile_file_entry(file, PROFILE_CODE); cursor_left(&fields) > 0;)
        read_code(&loader, &fields);
    for (uint32_t rank = 0; rank < trace_count_processes(file->trace); rank++) {
        struct cursor fields = profile_file_entry(file, PROFILE_SAMPLES);
        profile_file_require(file, cursor_number(&fields) == rank);
        if (selection->ranks[rank])
            read_rank(&loader, fields, rank);
    }
    conclude(samples, selection);
    buffer_release(&loader.texts);
    map_release(&loader.functions);
    map_release(&loader.codes);
    map_release(&loader.stacks);
}
