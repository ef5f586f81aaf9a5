/* The processes that work on one trace together, and collective steps among them.
 *
 * A team only has to deliver bytes from one member to another, in order. Every collective here
 * runs over a binomial tree rooted at member 0, in O(log size) steps, and runs to its end even
 * where memory is short, so that no other member waits for ever. */
#ifndef PAPITRACE_BASE_TEAM_H
#define PAPITRACE_BASE_TEAM_H

#include "base/buffer.h"

struct team {
    uint32_t rank;
    uint32_t size;
    bool (*send)(const struct team *team, uint32_t to, const void *data, size_t size);
    bool (*receive)(const struct team *team, uint32_t from, void *data, size_t size);
};

extern const struct team team_of_one;

enum {
    TEAM_CHILDREN_MAX = 32
};

uint32_t team_parent(const struct team *team);

/* Lists this member's children in rising order, and returns their number. */
size_t team_children(const struct team *team, uint32_t children[TEAM_CHILDREN_MAX]);

/* A failed buffer arrives as a failed buffer. */
void team_send(const struct team *team, uint32_t to, const struct buffer *message);
void team_receive(const struct team *team, uint32_t from, struct buffer *message);

/* Each member merges its children's messages in rank order, then packs one for its parent. */
typedef void team_merger(void *context, struct cursor *message);
typedef void team_packer(void *context, struct buffer *message);
void team_reduce(const struct team *team, team_merger *merge, team_packer *pack, void *context);

bool team_broadcast_bytes(const struct team *team, void *data, size_t size);
void team_broadcast(const struct team *team, struct buffer *message);

/* Every member gets the result. A member that cannot be reached counts as UINT64_MAX or false. */
uint64_t team_maximum(const struct team *team, uint64_t value);
uint64_t team_sum(const struct team *team, uint64_t value);
bool team_all(const struct team *team, bool condition);

#endif
