#include "adapters/mpi/rma.h"

#include "adapters/mpi/comms.h"
#include "adapters/mpi/completion.h"

#define NO_GROUP UINT32_MAX

struct pending_operation {
    uint64_t id;
    int target;
};

struct rma_window {
    uint32_t id;
    uint32_t comm_id;
    uint64_t key;
    int rank;
    uint32_t renamings;
    uint32_t epoch_groups[2];
    struct buffer pending;
};

static struct object_table window_table;

static void log_window(const struct rma_window *window, const char *name)
{
    JOURNAL_LOG(ENTRY_RMA_WINDOW, log_number(window->id), log_number(window->key),
                log_number(window->comm_id), log_text(name),
                log_number(name_priority(window->renamings)));
}

void rma_window_made(struct call *call, MPI_Comm comm, MPI_Win win)
{
    object_forget(&window_table, KEY_OF(win));
    const struct comm *known = comm_of_call(call, comm);
    uint32_t id = 0;
    struct rma_window *window =
        known ? object_add(&window_table, KEY_OF(win), sizeof *window, &id) : NULL;
    if (!window)
        return;
    *window = (struct rma_window){.id = id,
                                  .comm_id = known->id,
                                  .key = object_key(comm_origin(known, "window")),
                                  .rank = known->rank,
                                  .epoch_groups = {NO_GROUP, NO_GROUP}};
    log_window(window, "");
    if (call->track)
        EVENT_AT_RETURN(call, RECORD_RMA_CREATE, rma, .window = id);
}

void rma_window_named(MPI_Win win, const char *name, size_t length)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (!window)
        return;
    char text[MPI_MAX_OBJECT_NAME + 1];
    copy_text(text, sizeof text, name, length);
    window->renamings++;
    log_window(window, text);
}

static void complete_pending(struct call *call, struct rma_window *window, int target)
{
    tables_lock();
    struct pending_operation *operations = BUFFER_ITEMS(&window->pending, struct pending_operation);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&window->pending, struct pending_operation); i++) {
        if (target != RMA_EVERY_TARGET && operations[i].target != target)
            operations[kept++] = operations[i];
        else if (call_is_recorded(call))
            EVENT_AT_RETURN(call, RECORD_RMA_DONE, rma_done, .window = window->id,
                            .operation = operations[i].id);
    }
    window->pending.size = kept * sizeof *operations;
    tables_unlock();
}

void rma_window_about_to_be_freed(struct call *call, MPI_Win win)
{
    object_remember(call, &window_table, KEY_OF(win));
}

void rma_window_freed(struct call *call)
{
    struct rma_window *window = call->object;
    if (!window)
        return;
    complete_pending(call, window, RMA_EVERY_TARGET);
    if (call->track)
        EVENT_AT_RETURN(call, RECORD_RMA_DESTROY, rma, .window = window->id);
    buffer_release(&window->pending);
    object_release(call, &window_table);
}

static uint64_t target_field(int target)
{
    return target == RMA_EVERY_TARGET ? 0 : (uint64_t)target + 1;
}

static void operate(struct call *call, enum record_kind kind, enum atomic_operation operation,
                    MPI_Win win, int target, struct blocks sent, struct blocks received,
                    const void *request)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (!window || target == MPI_PROC_NULL || !call_is_recorded(call)) {
        request_without_events(call, request);
        return;
    }
    struct pending_operation pending = {request_new_id(), target};
    EVENT_AT_ENTRY(call, kind, rma_transfer, .window = window->id, .target = target_field(target),
                   .operation = pending.id, .sent = block_bytes(call, sent, 0),
                   .received = block_bytes(call, received, 0), .atomic_kind = operation);
    if (request) {
        request_follow(
            call, request,
            &(struct request){
                .id = pending.id, .kind = REQUEST_RMA, .open = true, .object = window->id});
        return;
    }
    tables_lock();
    buffer_append(&window->pending, &pending, sizeof pending);
    bool remembered = !window->pending.failed;
    window->pending.failed = false;
    tables_unlock();
    if (!remembered)
        call_note_out_of_memory();
}

void rma_transfer(struct call *call, enum record_kind kind, MPI_Win win, int target, int64_t count,
                  MPI_Datatype type, const void *request)
{
    bool puts = kind == RECORD_RMA_PUT;
    operate(call, kind, 0, win, target, SAME(puts ? count : 0, type), SAME(puts ? 0 : count, type),
            request);
}

void rma_atomic(struct call *call, enum atomic_operation operation, MPI_Win win, int target,
                struct blocks sent, struct blocks received, const void *request)
{
    operate(call, RECORD_RMA_ATOMIC, operation, win, target, sent, received, request);
}

void rma_fenced(struct call *call, MPI_Win win)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (!window)
        return;
    if (call_is_recorded(call))
        EVENT_AT_ENTRY(call, RECORD_RMA_FENCE_BEGIN, rma, .window = window->id);
    complete_pending(call, window, RMA_EVERY_TARGET);
    if (call->track)
        EVENT_AT_RETURN(call, RECORD_RMA_FENCE_END, rma, .window = window->id);
}

void rma_epoch_opened(struct call *call, MPI_Win win, MPI_Group group, enum rma_epoch epoch)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (!window)
        return;
    struct buffer members = {0};
    window->epoch_groups[epoch] = NO_GROUP;
    if (group_append_members(&members, group) && members.size > 0)
        window->epoch_groups[epoch] =
            group_of(BUFFER_ITEMS(&members, int), BUFFER_COUNT(&members, int)).id;
    buffer_release(&members);
    if (call_is_recorded(call))
        EVENT_AT_RETURN(call, RECORD_RMA_GROUP_SYNC, rma_group, .window = window->id,
                        .group = window->epoch_groups[epoch], .ends_epoch = 0);
}

void rma_epoch_closed(struct call *call, MPI_Win win, enum rma_epoch epoch)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (window && epoch == RMA_ACCESS)
        complete_pending(call, window, RMA_EVERY_TARGET);
    if (window && call_is_recorded(call))
        EVENT_AT_RETURN(call, RECORD_RMA_GROUP_SYNC, rma_group, .window = window->id,
                        .group = window->epoch_groups[epoch], .ends_epoch = 1);
}

void rma_locked(struct call *call, MPI_Win win, int target, int kind)
{
    const struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (window && target != MPI_PROC_NULL && call_is_recorded(call))
        EVENT_AT_ENTRY(call, RECORD_RMA_LOCK, rma_lock, .window = window->id,
                       .target = target_field(target), .is_shared = kind == MPI_LOCK_SHARED);
}

void rma_unlocked(struct call *call, MPI_Win win, int target)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (!window || target == MPI_PROC_NULL)
        return;
    complete_pending(call, window, target);
    if (call_is_recorded(call))
        EVENT_AT_RETURN(call, RECORD_RMA_UNLOCK, rma_target, .window = window->id,
                        .target = target_field(target));
}

void rma_flushed(struct call *call, MPI_Win win, int target)
{
    struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (window)
        complete_pending(call, window, target);
}

void rma_memory_synchronized(struct call *call, MPI_Win win)
{
    const struct rma_window *window = object_find(&window_table, KEY_OF(win));
    if (window && call->track)
        EVENT_AT_RETURN(call, RECORD_RMA_MEMORY_SYNC, rma_target, .window = window->id,
                        .target = target_field(window->rank));
}
