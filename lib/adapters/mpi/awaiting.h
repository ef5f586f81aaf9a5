/* Notes what a call waits for before it blocks, so that the journal of a job that hangs says why.
 * A poll notes it after it has found nothing. */
#ifndef PAPITRACE_ADAPTERS_MPI_AWAITING_H
#define PAPITRACE_ADAPTERS_MPI_AWAITING_H

#include "adapters/mpi/comms.h"
#include "adapters/mpi/requests.h"
#include "base/hash.h"

/* These encode a peer or a tag as struct awaited does: plus 1, or 0 for a wildcard. */
static ALWAYS_INLINE uint32_t awaited_peer_of(const struct comm *comm, int peer)
{
    return peer < 0 ? 0 : comm->peer_offset + (uint32_t)peer + 1;
}

static ALWAYS_INLINE uint32_t awaited_tag_of(int tag)
{
    return tag < 0 ? 0 : (uint32_t)tag + 1;
}

static ALWAYS_INLINE void await_message(const struct call *call, enum awaited_kind kind, int peer,
                                        int tag, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    if (likely(comm && peer != MPI_PROC_NULL && adapter_region_is_recorded(call->region)))
        adapter_await((struct awaited){.comm = comm->id,
                                       .peer = awaited_peer_of(comm, peer),
                                       .tag = awaited_tag_of(tag),
                                       .kind = (uint8_t)kind});
}

/* For any call that all members have to make. */
static ALWAYS_INLINE void await_members(const struct call *call, MPI_Comm handle)
{
    await_message(call, AWAITS_COLLECTIVE, MPI_ANY_SOURCE, MPI_ANY_TAG, handle);
}

enum enough {
    ALL_OF_THEM,
    ANY_OF_THEM
};

/* These follow requests_remember. */
void await_requests(const struct call *call, enum enough enough);
void await_polled_requests_slow(const struct call *call);

extern HIDDEN THREAD_LOCAL uint64_t last_poll;

/* A loop mostly repeats one poll, so the look-up is skipped while the stream and the handles are
 * unchanged. The hashes are summed so that the CPU can work on several at once. */
static ALWAYS_INLINE void await_polled_requests(const struct call *call)
{
    uint64_t poll = adapter_stream_offset();
    for (int i = 0; i < call->request_count; i++)
        poll += hash_mix(0, call->request_keys[i]);
    if (unlikely(poll != last_poll))
        await_polled_requests_slow(call);
    last_poll = poll;
}

void await_probed_message(const struct call *call, int source, int tag, MPI_Comm handle);

#endif
