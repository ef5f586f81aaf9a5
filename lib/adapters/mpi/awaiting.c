#include "adapters/mpi/awaiting.h"

THREAD_LOCAL uint64_t last_poll;

/* Stands in for a request that we do not follow, such as a generalized one. */
static const struct request unknown = {.kind = REQUEST_IO, .open = true};

static ALWAYS_INLINE bool needs_partner(const struct request *request)
{
    return request->kind == REQUEST_SEND || request->kind == REQUEST_RECEIVE ||
           request->kind == REQUEST_COLLECTIVE;
}

/* Returns the request if it is under way, or else NULL. The caller holds tables_lock. */
static ALWAYS_INLINE const struct request *under_way(const struct call *call, int index)
{
    uint64_t key = call->request_keys[index];
    if (key == KEY_OF(MPI_REQUEST_NULL))
        return NULL;
    const struct request *request = request_peek(key, call->newest_request);
    if (unlikely(!request))
        return &unknown;
    return request->open ? request : NULL;
}

static ALWAYS_INLINE struct awaited awaited_of(const struct request *request, enum enough enough)
{
    static const uint8_t kinds[] = {[REQUEST_SEND] = AWAITS_SEND,
                                    [REQUEST_RECEIVE] = AWAITS_RECEIVE,
                                    [REQUEST_COLLECTIVE] = AWAITS_POSTED_COLLECTIVE};
    return (struct awaited){.comm = request->object,
                            .peer = request->awaited_peer,
                            .tag = request->awaited_tag,
                            .kind = needs_partner(request) ? kinds[request->kind] : AWAITS_OTHER,
                            .is_posted = true,
                            .suffices = enough == ANY_OF_THEM};
}

/* The window lists AWAITED_MAX requests, and further ones are only counted. One that needs no
 * partner matters only if it is enough, since the rank is then in no deadlock. */
void await_requests(const struct call *call, enum enough enough)
{
    if (!adapter_region_is_recorded(call->region))
        return;
    uint32_t count = 0;
    tables_lock();
    for (int i = 0; i < call->request_count; i++) {
        const struct request *request = under_way(call, i);
        if (request && (needs_partner(request) || enough == ANY_OF_THEM) && count++ < AWAITED_MAX)
            adapter_await(awaited_of(request, enough));
    }
    tables_unlock();
    if (unlikely(count > AWAITED_MAX))
        adapter_await_unlisted(count - AWAITED_MAX);
}

/* Which polls a loop needs to succeed is not known, so each counts as enough. */
void await_polled_requests_slow(const struct call *call)
{
    if (!adapter_region_is_recorded(call->folded_region))
        return;
    tables_lock();
    for (int i = 0; i < call->request_count; i++) {
        const struct request *request = under_way(call, i);
        if (request)
            adapter_await_again(awaited_of(request, ANY_OF_THEM));
    }
    tables_unlock();
}

void await_probed_message(const struct call *call, int source, int tag, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    if (comm && adapter_region_is_recorded(call->folded_region))
        adapter_await_again((struct awaited){.comm = comm->id,
                                             .peer = awaited_peer_of(comm, source),
                                             .tag = awaited_tag_of(tag),
                                             .kind = AWAITS_RECEIVE,
                                             .suffices = true});
}
