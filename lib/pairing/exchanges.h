/* Finds a process's sends, receives and collectives in the parts of its timeline, each with the
 * records that make it up. It is private to this folder. */
#ifndef PAPITRACE_PAIRING_EXCHANGES_H
#define PAPITRACE_PAIRING_EXCHANGES_H

#include "profile/sequences.h"
#include "replay/process_log.h"

enum part {
    PART_HEAD, /* the whole timeline, if it has no gap */
    PART_TAIL,
    PART_GAP
};

/* A record, as edits.h names it. None has the offset 0. */
struct spot {
    uint32_t thread;
    uint64_t offset;
};

#define ANY UINT64_MAX

/* MPI matches the exchanges of one channel in the order in which they were started. */
struct channel_name {
    uint64_t kind; /* of enum sequence_kind */
    uint64_t part, comm, peer, tag;
};

struct exchange {
    struct channel_name channel;
    uint64_t tick; /* of its start */
    struct spot start, end;
    bool lacks_end; /* it was posted, and did not complete in the same part */
};

struct exchange_visitor {
    void (*take)(struct exchange_visitor *visitor, const struct exchange *exchange);

    /* A receive or a collective that lacks its end may have taken its turn or not, so those after
     * it cannot be numbered. Its channel may have ANY for the peer or the tag. This may be NULL. */
    void (*doubt)(struct exchange_visitor *visitor, const struct exchange *exchange);

    /* A record that must go whatever the other ranks have. This may be NULL. */
    void (*drop)(struct exchange_visitor *visitor, struct spot spot);
};

/* Follows the log's gap. False if memory ran out or the journal could not be read. */
bool exchanges_walk(const struct process_log *log, struct exchange_visitor *visitor);

static inline int exchange_order(const struct exchange *first, const struct exchange *second)
{
    if (first->tick != second->tick)
        return first->tick < second->tick ? -1 : 1;
    if (first->start.thread != second->start.thread)
        return first->start.thread < second->start.thread ? -1 : 1;
    return (first->start.offset > second->start.offset) -
           (first->start.offset < second->start.offset);
}

#endif
