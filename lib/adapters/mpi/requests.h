/* The requests that are under way, found by handle in constant time.
 *
 * One handle can stand for several at once: MPIs return a shared one for operations that are
 * already complete, and reuse a freed one before the thread that freed it has told us. */
#ifndef PAPITRACE_ADAPTERS_MPI_REQUESTS_H
#define PAPITRACE_ADAPTERS_MPI_REQUESTS_H

#include "adapters/mpi/call.h"

enum request_kind {
    REQUEST_SILENT, /* has no events, but holds its place under a shared handle */
    REQUEST_SEND,
    REQUEST_RECEIVE,
    REQUEST_COLLECTIVE,
    REQUEST_RMA,
    REQUEST_IO
};

struct request {
    uint64_t id;
    uint8_t kind;
    bool persistent;
    bool open;       /* its start is in the trace, and its end is not yet */
    uint32_t object; /* the id of its communicator, window or file handle */
    uint32_t peer;   /* a send's target, a receive's offset of ranks, or a collective's root + 1 */
    uint32_t tag;    /* or a collective's operation, or a transfer's enum file_action */
    uint32_t awaited_peer, awaited_tag; /* as in struct awaited */
    uint64_t bytes[2];                  /* sent and received */
};

/* An id that is unique in the process. Ids rise. */
uint64_t request_new_id(void);

/* A mark of the present, for request_take: no later request can be meant by an earlier call. */
uint64_t requests_newest(void);

void request_add(uint64_t key, const struct request *request);

enum request_action {
    REQUEST_LOOK,
    REQUEST_START,    /* opens a persistent request */
    REQUEST_COMPLETE, /* removes the request, or closes a persistent one */
    REQUEST_REMOVE
};

/* For looking at many under one tables_lock, which the caller holds. NULL if there is none. */
const struct request *request_peek(uint64_t key, uint64_t newest);

/* Copies the request as it was before `action`. False if there is none. */
bool request_take(uint64_t key, uint64_t newest, enum request_action action,
                  struct request *request);

#endif
