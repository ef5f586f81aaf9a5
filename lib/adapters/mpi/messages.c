#include "adapters/mpi/messages.h"

#include "adapters/mpi/awaiting.h"
#include "adapters/mpi/completion.h"
#include "job/notice.h"

void message_sent(struct call *call, int64_t count, MPI_Datatype type, int dest, int tag,
                  MPI_Comm comm)
{
    const struct comm *known = dest == MPI_PROC_NULL ? NULL : comm_for_events(call, comm);
    if (known)
        EVENT_AT_ENTRY(call, RECORD_SEND, message, .comm = known->id,
                       .peer = known->peer_offset + (uint32_t)dest, .tag = (uint32_t)tag,
                       .bytes = bytes_of(count, type));
}

void message_received(struct call *call, MPI_Comm comm, const void *status)
{
    MPI_Status converted;
    const MPI_Status *arrived = status_at(call, status, 0, &converted);
    const struct comm *known = arrived->MPI_SOURCE < 0 ? NULL : comm_for_events(call, comm);
    if (likely(known))
        EVENT_AT_RETURN(call, RECORD_RECEIVE, message, .comm = known->id,
                        .peer = known->peer_offset + (uint32_t)arrived->MPI_SOURCE,
                        .tag = (uint32_t)arrived->MPI_TAG, .bytes = bytes_in_status(arrived));
}

static struct request new_request(struct call *call, enum request_kind kind, int peer, int tag,
                                  MPI_Comm comm, bool persistent)
{
    const struct comm *known = peer == MPI_PROC_NULL ? NULL : comm_of_call(call, comm);
    if (!known)
        return (struct request){.kind = REQUEST_SILENT, .persistent = persistent};
    return (struct request){.id = request_new_id(),
                            .kind = (uint8_t)kind,
                            .persistent = persistent,
                            .open = !persistent && call_is_recorded(call),
                            .object = known->id,
                            .peer = known->peer_offset,
                            .awaited_peer = awaited_peer_of(known, peer),
                            .awaited_tag = awaited_tag_of(tag)};
}

void message_send_requested(struct call *call, int64_t count, MPI_Datatype type, int dest, int tag,
                            MPI_Comm comm, const void *request, bool persistent)
{
    struct request send = new_request(call, REQUEST_SEND, dest, tag, comm, persistent);
    send.peer += (uint32_t)dest;
    send.tag = (uint32_t)tag;
    send.bytes[0] = send.kind == REQUEST_SEND ? bytes_of(count, type) : 0;
    if (send.open)
        request_write_start(call, &send);
    request_follow(call, request, &send);
}

void message_receive_requested(struct call *call, int source, int tag, MPI_Comm comm,
                               const void *request, bool persistent)
{
    struct request receive = new_request(call, REQUEST_RECEIVE, source, tag, comm, persistent);
    if (receive.open)
        request_write_start(call, &receive);
    request_follow(call, request, &receive);
}

void message_of_unrecorded_kind(const struct call *call, const void *request)
{
    static atomic_bool reported;
    request_without_events(call, request);
    if (call->outer.frame || atomic_exchange(&reported, true))
        return;
    notice("MPI_Isendrecv and partitioned communication appear as regions without messages");
    call_note_unrecorded();
}

/* Messages share the table of requests, under keys that no request has. */
static uint64_t key_of_message(MPI_Message message)
{
    return ~KEY_OF(message);
}

void message_matched(struct call *call, int source, int tag, MPI_Comm comm, MPI_Message message)
{
    if (message == MPI_MESSAGE_NO_PROC || message == MPI_MESSAGE_NULL)
        return;
    struct request receive = new_request(call, REQUEST_RECEIVE, source, tag, comm, false);
    if (receive.open)
        request_write_start(call, &receive);
    request_add(key_of_message(message), &receive);
}

void message_remember(struct call *call, MPI_Message message)
{
    call->handle = key_of_message(message);
    call->newest_request = requests_newest();
}

static struct request take_matched(const struct call *call)
{
    struct request receive = {.kind = REQUEST_SILENT};
    request_take(call->handle, call->newest_request, REQUEST_REMOVE, &receive);
    return receive;
}

void message_match_received(struct call *call, const void *status)
{
    MPI_Status converted;
    struct request receive = take_matched(call);
    request_write_end(call, &receive, status_at(call, status, 0, &converted));
}

void message_match_requested(struct call *call, const void *request)
{
    struct request receive = take_matched(call);
    request_follow(call, request, &receive);
}
