/* The consumer that sums a thread's events up into its profile. The recording process gives it
 * the blocks that it is about to recycle, and whoever reads the journal later gives it the rest. So
 * it takes no lock and nothing from malloc. */
#ifndef PAPITRACE_PROFILE_FOLD_H
#define PAPITRACE_PROFILE_FOLD_H

#include "profile/file_totals.h"
#include "profile/sequences.h"
#include "profile/shape.h"
#include "profile/traffic.h"

enum {
    PATHS_MAX = 1 << 16, /* MPI's calls may take as many again, as efficiencies depend on them */
    REWIND_LAYERS_MAX = 1024,
    SEQUENCES_MAX = 1 << 16,

    /* Counted calls stand under these regions, as they do in the archive. */
    REGION_OF_FAILED_POLLS = REGION_ID_MAX + 1,
    REGION_OF_THROTTLED_CALLS
};

/* Path 0 is the root, which has no region. A parent comes before its children. */
struct path {
    uint32_t parent, region;
    uint32_t last_child, next_sibling; /* guesses at what will be entered next, or 0 */
    enum activity activity;
};

struct open_visit {
    uint64_t tick;
    uint32_t path; /* its parent's, unless it is counted */
    uint32_t region;
    uint16_t layer; /* of the rewind point under which it began */
    uint8_t activity;
    bool is_counted;
    bool is_discarded;
    bool is_resumed;
    uint64_t values[]; /* of the counters as it began */
};

struct fold {
    struct consumer consumer; /* comes first, so that a pointer to it is one to the whole */
    enum activity (*activity_of)(const struct fold *fold, uint32_t region);

    uint32_t counter_set;
    size_t counter_count;
    uint64_t counter_mask, reals; /* a bit for each counter, and for each that has doubles */

    struct buffer paths; /* of struct path */
    struct map children;
    struct ledger calls;  /* of enum path_column, by path */
    struct buffer visits; /* the root's stays at the bottom */
    size_t visit_size;

    struct buffer rewind_points;  /* for each layer above 0, the stream offset at which it began */
    uint64_t head_end, void_from; /* see struct checkpoint_parts */
    uint64_t flags;               /* of enum profile_flag */
    uint64_t spill_ticks;
    struct traffic_table traffic;
    struct keyed_ledger files;
    struct sequences sequences;
    struct shape shape;
};

/* The caller sets `activity_of`. All return false when memory has run out. */
bool fold_begin(struct fold *fold, uint64_t origin);

/* Only before the first event. */
bool fold_set_counters(struct fold *fold, uint32_t set, size_t count, uint64_t reals);

/* Keeps all that is under open rewind points, and settles the shape. */
bool fold_end(struct fold *fold);
void fold_release(struct fold *fold);

/* Returns the new path, or 0. */
uint32_t fold_add_path(struct fold *fold, uint32_t parent, uint32_t region, enum activity activity);

enum activity fold_activity(uint64_t paradigm, uint64_t role);

static inline size_t fold_path_count(const struct fold *fold)
{
    return BUFFER_COUNT(&fold->paths, struct path);
}

static inline struct path *fold_path(const struct fold *fold, size_t index)
{
    return &BUFFER_ITEMS(&fold->paths, struct path)[index];
}

static inline size_t fold_top_layer(const struct fold *fold)
{
    return BUFFER_COUNT(&fold->rewind_points, uint64_t);
}

static inline size_t fold_depth(const struct fold *fold)
{
    return fold->visits.size / fold->visit_size - 1;
}

static inline struct open_visit *fold_visit(const struct fold *fold, size_t depth)
{
    return (struct open_visit *)(void *)(fold->visits.data + depth * fold->visit_size);
}

#endif
