#include "sampler/tree.h"

#include "base/compiler.h"
#include "base/map.h"
#include "job/notice.h"

#define NO_NODE UINT32_MAX

/* Whole stacks may fill the first part. The rest is for innermost frames alone, and the last few
 * nodes are for the time of which nothing else can be kept. */
enum {
    ROOM_FOR_STACKS = 1 << 16,
    ROOM_FOR_LEAVES = ROOM_FOR_STACKS + (1 << 15),
    ROOM_FOR_ALL = ROOM_FOR_LEAVES + 8
};

struct node {
    uint32_t parent, kind;
    uint64_t value;
    uint64_t samples, ns;
};

static struct buffer nodes = {.paged = true};
static struct map children;

/* NO_NODE if the parent is that, or the child would need a place beyond `room`. */
static uint32_t child_of(uint32_t parent, uint32_t kind, uint64_t value, size_t room)
{
    if (parent == NO_NODE)
        return NO_NODE;
    uint64_t key = hash_mix(hash_mix(0, (uint64_t)parent << 32 | kind), value);
    uint64_t found = map_get(&children, key);
    if (found)
        return (uint32_t)found;
    size_t count = BUFFER_COUNT(&nodes, struct node);
    struct node *node = count < room ? BUFFER_PUSH(&nodes, struct node) : NULL;
    if (!node)
        return NO_NODE;
    *node = (struct node){parent, kind, value, 0, 0};
    map_put(&children, key, count + 1);
    return (uint32_t)count + 1;
}

/* A path that does not fit ends with the last region that does. */
struct tree_place tree_place_of(const uint32_t *regions, size_t count, bool ends_in_mpi)
{
    uint32_t node = 0;
    for (size_t i = 0; i + ends_in_mpi < count; i++) {
        uint32_t child = child_of(node, SAMPLE_REGION, regions[i], ROOM_FOR_STACKS);
        if (child == NO_NODE)
            break;
        node = child;
    }
    return (struct tree_place){node, ends_in_mpi ? regions[count - 1] : 0};
}

static uint32_t add(uint32_t node, uint64_t samples, uint64_t ns)
{
    node = node != NO_NODE ? node : child_of(0, SAMPLE_UNSEEN, 0, ROOM_FOR_ALL);
    if (node == NO_NODE)
        return 0;
    BUFFER_ITEMS(&nodes, struct node)[node - 1].samples += samples;
    BUFFER_ITEMS(&nodes, struct node)[node - 1].ns += ns;
    return node;
}

/* The place of the innermost frame to keep. What is inside MPI is MPI's: a recorded call has its
 * region in place of those frames, and a call that was only counted keeps just its first. */
static size_t first_frame(const struct unwound *stack, bool is_in_mpi_region)
{
    for (size_t i = stack->count; i-- > 0;) {
        enum image_owner owner = stack->frames[i].image->owner;
        if (is_in_mpi_region && owner != OWNED_BY_PROGRAM)
            return i + 1;
        if (owner == OWNED_BY_MPI)
            return i;
    }
    return is_in_mpi_region ? stack->count : 0;
}

static uint32_t frame_below(uint32_t node, struct unwound_frame frame, size_t room)
{
    return child_of(node, SAMPLE_CODE + frame.image->binary, frame.address, room);
}

uint32_t tree_add_sample(struct tree_place place, const struct unwound *stack, uint64_t ns)
{
    uint32_t outer = place.node;
    size_t first = first_frame(stack, place.mpi_call);
    if (first == stack->count && !place.mpi_call)
        return add(child_of(outer, SAMPLE_UNSEEN, 0, ROOM_FOR_LEAVES), 1, ns);

    /* Our wrappers are not what the program called. */
    bool hides_tracer = !place.mpi_call && stack->frames[first].image->owner == OWNED_BY_MPI;
    uint32_t node = stack->is_cut ? child_of(outer, SAMPLE_CUT, 0, ROOM_FOR_STACKS) : outer;
    for (size_t i = stack->count; i-- > first;)
        if (!hides_tracer || stack->frames[i].image->owner != OWNED_BY_TRACER)
            node = frame_below(node, stack->frames[i], ROOM_FOR_STACKS);
    if (node == NO_NODE) {
        remark(
            "some samples lack their callers, as the program has more than %d sampled call paths",
            ROOM_FOR_STACKS);
        node = child_of(outer, SAMPLE_CUT, 0, ROOM_FOR_LEAVES);
        node = place.mpi_call ? node : frame_below(node, stack->frames[first], ROOM_FOR_LEAVES);
    }
    if (place.mpi_call)
        node = child_of(node, SAMPLE_REGION, place.mpi_call, ROOM_FOR_LEAVES);
    return add(node, 1, ns);
}

void tree_add_time(const struct tree_place *place, enum sample_kind kind, uint64_t ns)
{
    if (ns == 0)
        return;
    uint32_t node = place ? place->node : NO_NODE;
    if (place && place->mpi_call)
        node = child_of(node, SAMPLE_REGION, place->mpi_call, ROOM_FOR_LEAVES);
    node = child_of(node, kind, 0, ROOM_FOR_LEAVES);
    if (node == NO_NODE)
        node = child_of(child_of(0, SAMPLE_CUT, 0, ROOM_FOR_ALL), kind, 0, ROOM_FOR_ALL);
    add(node, 0, ns);
}

void tree_put(struct buffer *out)
{
    for (size_t i = 0; i < BUFFER_COUNT(&nodes, struct node); i++) {
        const struct node *node = &BUFFER_ITEMS(&nodes, struct node)[i];
        const uint64_t fields[] = {node->parent, node->kind, node->value, node->samples, node->ns};
        for (size_t field = 0; field < COUNT_OF(fields); field++)
            buffer_put_number(out, fields[field]);
    }
}

void tree_clear(void)
{
    buffer_release(&nodes);
    map_release(&children);
}
