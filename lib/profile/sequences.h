/* Counts a thread's messages and collectives, so that those after a gap can be numbered, and those
 * that are still under way can be named.
 *
 * A program may use any number of tags, so they share a few buckets. A bucket also sums its tags
 * and their hashes. If the sender's sums differ from the receiver's by just one tag, that tag
 * shows. */
#ifndef PAPITRACE_PROFILE_SEQUENCES_H
#define PAPITRACE_PROFILE_SEQUENCES_H

#include "base/map.h"
#include "journal/records.h"

enum sequence_kind {
    SEQUENCE_SENDS,
    SEQUENCE_RECEIVES,
    SEQUENCE_COLLECTIVES, /* that have started; the peer and the bucket are 0 */
    SEQUENCE_FENCES       /* likewise, and the communicator is an RMA window */
};

struct tag_sums {
    uint64_t count, tags, hashes;
};

struct sequence {
    uint64_t kind, comm, peer, bucket;
    uint64_t is_unsure; /* it may have begun while the table was full */
    struct tag_sums sums;
};

struct sequences {
    struct buffer rows; /* of struct sequence */
    struct map positions;
    size_t limit;
    bool has_overflowed;
};

static inline uint32_t sequence_bucket(uint64_t tag)
{
    return (uint32_t)(tag % 61);
}

struct tag_sums tag_sums_of(uint64_t tag);

/* `times` may be a negative number in two's complement. */
void tag_sums_add(struct tag_sums *sums, struct tag_sums more, uint64_t times);

/* Takes the sends less the receives. True if all that are left have one tag, which is then given.
 */
bool tag_sums_single(struct tag_sums difference, uint64_t *tag);

/* These return false when memory has run out. The first takes any record. */
bool sequences_note(struct sequences *sequences, const struct record *record);

bool sequences_merge(struct sequences *sequences, const struct sequences *more);

/* For collectives and fences. NULL if there have been none. */
const struct sequence *sequences_find(const struct sequences *sequences, uint64_t kind,
                                      uint64_t comm);

void sequences_save(const struct sequences *sequences, struct buffer *out);
bool sequences_restore(struct sequences *sequences, struct cursor *in);
void sequences_release(struct sequences *sequences);

#endif
