#include "adapters/mpi/completion.h"

#include "job/notice.h"

#include <errno.h>

/* Asking a status whether it was cancelled takes time, so that waits for the first MPI_Cancel. */
static atomic_bool cancellations_possible;

void requests_expect_cancellations(void)
{
    atomic_store(&cancellations_possible, true);
}

void request_without_events(const struct call *call, const void *handle)
{
    if (handle)
        request_follow(call, handle, &(struct request){.kind = REQUEST_SILENT});
}

void request_write_start(struct call *call, const struct request *request)
{
    if (request->kind == REQUEST_SEND)
        EVENT_AT_ENTRY(call, RECORD_SEND_REQUEST, requested_message, .comm = request->object,
                       .peer = request->peer, .tag = request->tag, .bytes = request->bytes[0],
                       .request = request->id);
    else if (request->kind == REQUEST_RECEIVE)
        EVENT_AT_ENTRY(call, RECORD_RECEIVE_REQUEST, request, .id = request->id,
                       .comm = request->object + 1ULL, .peer = request->awaited_peer + 1ULL,
                       .tag = request->awaited_tag + 1ULL);
    else if (request->kind == REQUEST_COLLECTIVE)
        EVENT_AT_ENTRY(call, RECORD_COLLECTIVE_REQUEST, request, .id = request->id,
                       .comm = request->object + 1ULL);
}

static bool was_cancelled(const struct request *request, const MPI_Status *status)
{
    int cancelled = 0;
    if (status && atomic_load_explicit(&cancellations_possible, memory_order_relaxed) &&
        (request->kind == REQUEST_SEND || request->kind == REQUEST_RECEIVE))
        PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

void request_write_end(struct call *call, const struct request *request, const MPI_Status *status)
{
    if (!request->open || request->kind == REQUEST_SILENT || !call_is_recorded(call))
        return;
    bool is_cancelled = was_cancelled(request, status);
    if (is_cancelled && request->kind == REQUEST_SEND)
        EVENT_AT_RETURN(call, RECORD_REQUEST_CANCELLED, request, .id = request->id,
                        .comm = request->object + 1ULL, .peer = request->awaited_peer + 1ULL,
                        .tag = request->awaited_tag + 1ULL, .bytes = request->bytes[0]);
    else if (is_cancelled || (request->kind == REQUEST_RECEIVE && !status))
        EVENT_AT_RETURN(call, RECORD_REQUEST_CANCELLED, request, .id = request->id);
    else if (request->kind == REQUEST_SEND)
        EVENT_AT_RETURN(call, RECORD_SEND_DONE, request, .id = request->id);
    else if (request->kind == REQUEST_RECEIVE)
        EVENT_AT_RETURN(call, RECORD_RECEIVE_DONE, requested_message, .comm = request->object,
                        .peer = request->peer + (uint32_t)status->MPI_SOURCE,
                        .tag = (uint32_t)status->MPI_TAG, .bytes = bytes_in_status(status),
                        .request = request->id);
    else if (request->kind == REQUEST_COLLECTIVE)
        EVENT_AT_RETURN(call, RECORD_COLLECTIVE_DONE, requested_collective, .comm = request->object,
                        .operation = request->tag, .root = request->peer, .sent = request->bytes[0],
                        .received = request->bytes[1], .request = request->id);
    else if (request->kind == REQUEST_RMA)
        EVENT_AT_RETURN(call, RECORD_RMA_DONE, rma_done, .window = request->object,
                        .operation = request->id);
    else if (request->kind == REQUEST_IO && !status)
        EVENT_AT_RETURN(call, RECORD_IO_CANCELLED, io_step, .handle = request->object,
                        .operation = request->id);
    else if (request->kind == REQUEST_IO)
        EVENT_AT_RETURN(call, RECORD_IO_DONE, io_done, .handle = request->object,
                        .operation = request->id, .bytes = bytes_in_status(status),
                        .action = request->tag + 1);
}

/* One block holds the keys, then statuses in case the program ignores its own. */
void requests_make_room(struct call *call)
{
    int saved_errno = errno;
    call->allocated = malloc((size_t)call->request_count * (sizeof(uint64_t) + sizeof(MPI_Status)));
    call->request_keys = call->allocated;
    if (!call->allocated) {
        call->request_count = 0;
        call_note_out_of_memory();
    }
    errno = saved_errno;
}

void *statuses_to_fill(struct call *call, void *statuses)
{
    bool ignored = call->language == LANGUAGE_C ? statuses == MPI_STATUSES_IGNORE
                                                : fortran_is_ignored_status(statuses);
    if (!ignored || call->request_count == 0)
        return statuses;
    return call->allocated ? (void *)(call->request_keys + call->request_count)
                           : call->few_statuses;
}

static void complete(struct call *call, int index, const void *statuses, int status_index)
{
    struct request request;
    MPI_Status converted;
    if (call->request_keys[index] != KEY_OF(MPI_REQUEST_NULL) &&
        request_take(call->request_keys[index], call->newest_request, REQUEST_COMPLETE, &request))
        request_write_end(call, &request,
                          statuses ? status_at(call, statuses, status_index, &converted) : NULL);
}

void requests_all_done(struct call *call, const void *statuses)
{
    for (int i = 0; i < call->request_count; i++)
        complete(call, i, statuses, i);
}

void requests_some_done(struct call *call, int count, const int *indices, const void *statuses)
{
    int first = fortran_first_index(call->language);
    for (int i = 0; i < count; i++)
        if (indices[i] >= first && indices[i] - first < call->request_count)
            complete(call, indices[i] - first, statuses, i);
}

/* A test of a request that has already ended succeeds, yet finds nothing. */
bool requests_were_active(const struct call *call)
{
    for (int i = 0; i < call->request_count; i++) {
        struct request request;
        if (call->request_keys[i] != KEY_OF(MPI_REQUEST_NULL) &&
            (!request_take(call->request_keys[i], call->newest_request, REQUEST_LOOK, &request) ||
             !request.persistent || request.open))
            return true;
    }
    return false;
}

/* Fortran bindings do not hand the statuses back after an error. */
void requests_partly_done(struct call *call, int result, const int *count, const int *indices,
                          const void *statuses)
{
    if (call->language != LANGUAGE_C || call->request_count == 0 ||
        !call_error_is(result, MPI_ERR_IN_STATUS))
        return;
    for (int i = 0; i < (count ? *count : call->request_count); i++) {
        int index = indices ? indices[i] : i;
        if (((const MPI_Status *)statuses)[i].MPI_ERROR != MPI_SUCCESS)
            continue;
        complete(call, index, statuses, i);
        call->request_keys[index] = KEY_OF(MPI_REQUEST_NULL);
    }
}

/* A call that fails may still have ended some requests, whose handles will be reused. Fortran's
 * then lead nowhere, but need not be null. */
void requests_failed(struct call *call, const void *handles)
{
    for (int i = 0; i < call->request_count; i++)
        if (KEY_OF(request_at(call, handles, i)) != call->request_keys[i])
            complete(call, i, NULL, 0);
}

void requests_started(struct call *call, const void *handles)
{
    enum request_action action = call->track ? REQUEST_START : REQUEST_LOOK;
    for (int i = 0; i < call->request_count; i++) {
        /* Open MPI swaps the handle if the last buffered send is still under way. */
        struct request request;
        uint64_t key = KEY_OF(request_at(call, handles, i));
        if (unlikely(key != call->request_keys[i]) &&
            request_take(call->request_keys[i], call->newest_request, REQUEST_REMOVE, &request))
            request_add(key, &request);
        if (request_take(key, UINT64_MAX, action, &request) && request.kind != REQUEST_SILENT &&
            call_is_recorded(call))
            request_write_start(call, &request);
    }
}

/* This is the last chance to learn how the request ended. */
void request_about_to_be_freed(struct call *call, const void *handle)
{
    struct request request;
    int complete = 0;
    requests_remember(call, 1, handle);
    if (call->request_count == 1 &&
        request_take(call->request_keys[0], call->newest_request, REQUEST_LOOK, &request) &&
        request.open)
        PMPI_Request_get_status(request_at(call, handle, 0), &complete, call->few_statuses);
    call->object = complete ? call->few_statuses : NULL;
}

void request_freed(struct call *call)
{
    struct request request;
    if (call->request_count == 0 ||
        !request_take(call->request_keys[0], call->newest_request, REQUEST_REMOVE, &request))
        return;
    if (request.open && request.kind == REQUEST_RECEIVE && !call->object) {
        notice("a receive was freed before it completed, so its message appears only as sent. Wait "
               "for it instead");
        call_note_unrecorded();
    }
    request_write_end(call, &request, call->object);
}
