#include "adapters/mpi/awaiting.h"

THREAD_LOCAL uint64_t last_poll;

/* False if the request is none that another rank has to answer. */
static bool describe(const struct call *call, int index, struct awaited *awaited)
{
    struct request request;
    if (!request_take(call->request_keys[index], call->newest_request, REQUEST_LOOK, &request) ||
        !request.open)
        return false;
    *awaited = (struct awaited){.comm = request.object,
                                .peer = request.awaited_peer,
                                .tag = request.awaited_tag,
                                .is_posted = true};
    if (request.kind == REQUEST_COLLECTIVE)
        awaited->kind = AWAITS_POSTED_COLLECTIVE;
    else
        awaited->kind = request.kind == REQUEST_SEND ? AWAITS_SEND : AWAITS_RECEIVE;
    return request.kind == REQUEST_SEND || request.kind == REQUEST_RECEIVE ||
           request.kind == REQUEST_COLLECTIVE;
}

void await_requests(const struct call *call, enum enough enough)
{
    struct awaited awaited;
    for (int i = 0; i < call->request_count && adapter_region_is_recorded(call->region); i++) {
        if (describe(call, i, &awaited)) {
            awaited.suffices = enough == ANY_OF_THEM;
            adapter_await(awaited);
        }
    }
}

/* Which polls a loop needs to succeed is not known, so each counts as enough. */
void await_polled_requests_slow(const struct call *call)
{
    struct awaited awaited;
    if (!adapter_region_is_recorded(call->folded_region))
        return;
    for (int i = 0; i < call->request_count; i++) {
        if (describe(call, i, &awaited)) {
            awaited.suffices = true;
            adapter_await_again(awaited);
        }
    }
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
