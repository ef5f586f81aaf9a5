/* The processes that work on one trace together, and collective steps among them.
 *
 * A crew only has to deliver bytes from one member to another, in order. Every collective here
 * runs over a binomial tree rooted at member 0, in O(log size) steps, and runs to its end even
 * where memory is short, so that no other member waits for ever. */
#ifndef PAPITRACE_JOB_CREW_H
#define PAPITRACE_JOB_CREW_H

#include "base/buffer.h"

struct crew {
    uint32_t rank;
    uint32_t size;
    bool (*send)(const struct crew *crew, uint32_t to, const void *data, size_t size);
    bool (*receive)(const struct crew *crew, uint32_t from, void *data, size_t size);
};

extern const struct crew crew_of_one;

enum {
    CREW_CHILDREN_MAX = 32
};

uint32_t crew_parent(const struct crew *crew);

/* Lists this member's children in rising order, and returns their number. */
size_t crew_children(const struct crew *crew, uint32_t children[CREW_CHILDREN_MAX]);

/* A failed buffer arrives as a failed buffer. */
void crew_send(const struct crew *crew, uint32_t to, const struct buffer *message);
void crew_receive(const struct crew *crew, uint32_t from, struct buffer *message);

/* Each member merges its children's messages in rank order, then packs one for its parent. */
typedef void crew_merger(void *context, struct cursor *message);
typedef void crew_packer(void *context, struct buffer *message);
void crew_reduce(const struct crew *crew, crew_merger *merge, crew_packer *pack, void *context);

/* The first member is given every member's pieces in order, and no member holds more than one piece
 * of the others' at a time. `next` fills in one that is not empty, or returns false at the end. */
void crew_collect(const struct crew *crew, bool (*next)(void *context, struct buffer *piece),
                  void (*take)(void *context, const struct buffer *piece), void *context);

bool crew_broadcast_bytes(const struct crew *crew, void *data, size_t size);
void crew_broadcast(const struct crew *crew, struct buffer *message);

/* Every member gets the result. A member that cannot be reached counts as UINT64_MAX or false. */
uint64_t crew_maximum(const struct crew *crew, uint64_t value);
uint64_t crew_sum(const struct crew *crew, uint64_t value);
uint64_t crew_union(const struct crew *crew, uint64_t bits);
bool crew_all(const struct crew *crew, bool condition);

#endif
