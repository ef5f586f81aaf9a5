#include "adapters/mpi/awaiting.h"

THREAD_LOCAL uint64_t last_poll;

/* NULL if the request is none that another rank has to answer. It needs tables_lock. */
static ALWAYS_INLINE const struct request *unanswered(const struct call *call, int index)
{
    uint64_t key = call->request_keys[index];
    const struct request *request =
        key == KEY_OF(MPI_REQUEST_NULL) ? NULL : request_peek(key, call->newest_request);
    bool needs_answer = request && request->open &&
                        (request->kind == REQUEST_SEND || request->kind == REQUEST_RECEIVE ||
                         request->kind == REQUEST_COLLECTIVE);
    return needs_answer ? request : NULL;
}

static ALWAYS_INLINE struct awaited awaited_of(const struct request *request, enum enough enough)
{
    static const uint8_t kinds[] = {[REQUEST_SEND] = AWAITS_SEND,
                                    [REQUEST_RECEIVE] = AWAITS_RECEIVE,
                                    [REQUEST_COLLECTIVE] = AWAITS_POSTED_COLLECTIVE};
    return (struct awaited){.comm = request->object,
                            .peer = request->awaited_peer,
                            .tag = request->awaited_tag,
                            .kind = kinds[request->kind],
                            .is_posted = true,
                            .suffices = enough == ANY_OF_THEM};
}

/* Only so many are listed. The rest are counted, which takes half as long. */
void await_requests(const struct call *call, enum enough enough)
{
    if (!adapter_region_is_recorded(call->region))
        return;
    uint32_t count = 0;
    tables_lock();
    for (int i = 0; i < call->request_count; i++) {
        const struct request *request = unanswered(call, i);
        if (request && count++ < AWAITED_MAX)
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
        const struct request *request = unanswered(call, i);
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
