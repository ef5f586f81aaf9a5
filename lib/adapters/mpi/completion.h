/* The calls that start, complete, cancel and free requests. A request's end is written only if
 * its start was. */
#ifndef PAPITRACE_ADAPTERS_MPI_COMPLETION_H
#define PAPITRACE_ADAPTERS_MPI_COMPLETION_H

#include "adapters/mpi/arguments.h"
#include "adapters/mpi/requests.h"

/* Follows the request that a call has just made. `handle` points to the call's argument. */
static inline void request_follow(const struct call *call, const void *handle,
                                  const struct request *request)
{
    request_add(KEY_OF(request_at(call, handle, 0)), request);
}

/* `handle` is NULL in the blocking form of a call. */
void request_without_events(const struct call *call, const void *handle);

/* Write the first and the last event of a request. `status` is NULL if the request failed. */
void request_write_start(struct call *call, const struct request *request);
void request_write_end(struct call *call, const struct request *request, const MPI_Status *status);

void requests_make_room(struct call *call);

/* Copies the handles before the real call, which overwrites those that it completes. A long array
 * of 64-bit C handles is copied whole. */
static inline void requests_remember(struct call *call, int count, const void *handles)
{
    call->request_count = handles && count > 0 ? count : 0;
    call->request_keys = call->few_keys;
    call->newest_request = unlikely(mpi.threaded) ? requests_newest() : 0;
    if (unlikely(call->request_count > FEW_REQUESTS)) {
        requests_make_room(call);
        if (call->allocated && call->language == LANGUAGE_C &&
            sizeof(MPI_Request) == sizeof(uint64_t)) {
            memcpy(call->request_keys, handles, (size_t)count * sizeof(uint64_t));
            return;
        }
    }
    for (int i = 0; i < call->request_count; i++)
        call->request_keys[i] = KEY_OF(request_at(call, handles, i));
}

/* These follow requests_remember. */
void *statuses_to_fill(struct call *call, void *statuses);
void requests_all_done(struct call *call, const void *statuses);
void requests_some_done(struct call *call, int count, const int *indices, const void *statuses);
bool requests_were_active(const struct call *call);

/* After a failure. `count` and `indices` are NULL for a call that takes all requests. */
void requests_partly_done(struct call *call, int result, const int *count, const int *indices,
                          const void *statuses);
void requests_failed(struct call *call, const void *handles);
void requests_started(struct call *call, const void *handles);

void requests_expect_cancellations(void);
void request_about_to_be_freed(struct call *call, const void *handle);
void request_freed(struct call *call);

#endif
