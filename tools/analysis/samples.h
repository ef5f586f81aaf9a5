/* The samples of the selected ranks, as one tree of stacks. A path has the regions that were open,
 * then the frames of the stack, and last an MPI call that these were in. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_SAMPLES_H
#define PAPITRACE_TOOLS_ANALYSIS_SAMPLES_H

#include "analysis/profile_file.h"
#include "analysis/selection.h"

/* A function, or what stands in for one: a region, or a kind of time without a stack. */
struct function {
    const char *name;
    const char *binary, *home; /* the names of its library and its source file, or "" */
    enum sample_kind kind;
    bool is_mpi;

    /* Of its self time, over the selected ranks. */
    uint64_t samples, self_ns, least_ns, most_ns;
    uint32_t busiest, ranks;
    uint64_t running_ns; /* for the rank that is being read */
};

struct source_frame {
    const char *function, *file;
    uint32_t line;
};

/* An address. Its first frame is the function that was called, and the others were inlined. */
struct code {
    uint32_t function;
    uint32_t first_frame, frame_count;
};

struct stack {
    uint32_t parent; /* an earlier stack, or NONE */
    uint32_t function;
    uint32_t region, code; /* at least one is NONE */
    uint64_t samples, ns;  /* that ended here */
};

struct samples {
    uint64_t period_ns;  /* 0 without samples */
    uint64_t elapsed_ns; /* on the rank that was sampled longest */
    uint64_t count, lost;
    uint64_t cut;    /* those whose outer callers are not known */
    uint64_t cpu_ns; /* all time but that off the CPU */
    struct buffer functions, frames, codes, stacks;
};

/* The file must be open, and anywhere before the samples. */
void samples_load(struct samples *samples, struct profile_file *file,
                  const struct selection *selection);

#define SAMPLES_ITEM(name, type)                                                                   \
    static inline struct type *samples_##name(const struct samples *samples, uint32_t index)       \
    {                                                                                              \
        return &BUFFER_ITEMS(&samples->name##s, struct type)[index];                               \
    }                                                                                              \
    static inline uint32_t samples_count_##name##s(const struct samples *samples)                  \
    {                                                                                              \
        return (uint32_t)BUFFER_COUNT(&samples->name##s, struct type);                             \
    }
SAMPLES_ITEM(function, function)
SAMPLES_ITEM(frame, source_frame)
SAMPLES_ITEM(code, code)
SAMPLES_ITEM(stack, stack)

/* True for time without a stack, of which the regions are not known either. */
static inline bool samples_is_unplaced(const struct samples *samples, const struct stack *stack)
{
    return stack->code == NONE && stack->region == NONE && stack->parent != NONE &&
           samples_function(samples, samples_stack(samples, stack->parent)->function)->kind ==
               SAMPLE_CUT;
}

#endif
