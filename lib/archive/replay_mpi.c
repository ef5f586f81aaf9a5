/* Turns the journal's MPI records into OTF2's. Their fields are listed in doc/journal.md. */
#include "archive/replay_state.h"
#include "archive/roots.h"
#include "base/varint.h"

enum {
    MPI_FIELDS_MAX = 6
};

static void replay_request(struct replay *replay, enum record_kind kind, uint64_t request)
{
    if (kind == RECORD_SEND_DONE)
        EMIT(replay, MpiIsendComplete, request);
    else if (kind == RECORD_RECEIVE_REQUEST)
        EMIT(replay, MpiIrecvRequest, request);
    else if (kind == RECORD_REQUEST_CANCELLED)
        EMIT(replay, MpiRequestCancelled, request);
    else
        EMIT(replay, NonBlockingCollectiveRequest, request);
}

static void replay_message(struct replay *replay, enum record_kind kind, const uint64_t *field)
{
    uint32_t comm = (uint32_t)field[0];
    uint32_t peer = (uint32_t)field[1];
    uint32_t tag = (uint32_t)field[2];
    if (kind == RECORD_SEND)
        EMIT(replay, MpiSend, peer, comm, tag, field[3]);
    else if (kind == RECORD_RECEIVE)
        EMIT(replay, MpiRecv, peer, comm, tag, field[3]);
    else if (kind == RECORD_SEND_REQUEST)
        EMIT(replay, MpiIsend, peer, comm, tag, field[3], field[4]);
    else
        EMIT(replay, MpiIrecv, peer, comm, tag, field[3], field[4]);
}

static bool is_inside_mpi_call(const struct replay *replay)
{
    size_t depth = BUFFER_COUNT(&replay->stack, uint32_t);
    const struct process *process = replay->process;
    uint32_t id = depth == 0 ? NO_ID
                             : id_mapping_get(&process->ids, DEF_REGION,
                                              BUFFER_ITEMS(&replay->stack, uint32_t)[depth - 1]);
    return id != NO_ID &&
           ((const struct region_row *)definitions_row(process->definitions, DEF_REGION, id))
                   ->paradigm == PARADIGM_MPI;
}

void replay_begin_collective(struct replay *replay)
{
    if (replay->has_begun_collective || !is_inside_mpi_call(replay))
        return;
    uint64_t now = replay->tick;
    replay->tick = replay->previous_tick;
    EMIT(replay, MpiCollectiveBegin);
    replay->tick = now;
    replay->has_begun_collective = true;
}

static uint32_t root_in(const struct replay *replay, uint32_t comm, uint32_t field)
{
    const struct process *process = replay->process;
    if (!(field & ROOT_IS_IN_LOG))
        return field - 1;
    const struct comm_row *row = definitions_row(process->definitions, DEF_COMM,
                                                 id_mapping_get(&process->ids, DEF_COMM, comm));
    return roots_find(process->roots, row->key, field & ~ROOT_IS_IN_LOG);
}

/* One record gives both Begin and End, so no loss can part them. */
static void replay_collective(struct replay *replay, enum record_kind kind, const uint64_t *field)
{
    uint32_t comm = (uint32_t)field[0];
    OTF2_CollectiveOp operation = (OTF2_CollectiveOp)field[1];
    uint32_t root = root_in(replay, comm, (uint32_t)field[2]);
    if (kind == RECORD_COLLECTIVE_DONE) {
        EMIT(replay, NonBlockingCollectiveComplete, operation, comm, root, field[3], field[4],
             field[5]);
        return;
    }
    replay_begin_collective(replay);
    replay->has_begun_collective = false;
    EMIT(replay, MpiCollectiveEnd, operation, comm, root, field[3], field[4]);
}

static void replay_rma(struct replay *replay, enum record_kind kind, const uint64_t *field)
{
    const OTF2_RmaSyncLevel full_sync = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY;
    uint32_t window = (uint32_t)field[0];
    uint32_t target = (uint32_t)field[1] - 1;
    switch (kind) {
    case RECORD_RMA_CREATE:
        EMIT(replay, RmaWinCreate, window);
        break;
    case RECORD_RMA_DESTROY:
        EMIT(replay, RmaWinDestroy, window);
        break;
    case RECORD_RMA_FENCE_BEGIN:
        EMIT(replay, RmaCollectiveBegin);
        break;
    case RECORD_RMA_FENCE_END:
        EMIT(replay, RmaCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, full_sync, window,
             OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
        break;
    case RECORD_RMA_GROUP_SYNC:
        if (replay_knows(replay, DEF_GROUP, field[1]))
            EMIT(replay, RmaGroupSync, field[2] ? full_sync : OTF2_RMA_SYNC_LEVEL_NONE, window,
                 (uint32_t)field[1]);
        break;
    case RECORD_RMA_LOCK:
        EMIT(replay, RmaRequestLock, window, target, 0,
             field[2] ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
        break;
    case RECORD_RMA_UNLOCK:
        EMIT(replay, RmaReleaseLock, window, target, 0);
        break;
    case RECORD_RMA_MEMORY_SYNC:
        EMIT(replay, RmaSync, window, target, OTF2_RMA_SYNC_TYPE_MEMORY);
        break;
    case RECORD_RMA_PUT:
        EMIT(replay, RmaPut, window, target, field[3], field[2]);
        break;
    case RECORD_RMA_GET:
        EMIT(replay, RmaGet, window, target, field[4], field[2]);
        break;
    case RECORD_RMA_ATOMIC:
        EMIT(replay, RmaAtomic, window, target, (OTF2_RmaAtomicType)field[5], field[3], field[4],
             field[2]);
        break;
    default:
        EMIT(replay, RmaOpCompleteNonBlocking, window, field[1]);
    }
}

static uint32_t flag_if(uint64_t condition, uint32_t flag)
{
    return condition ? flag : 0;
}

static void replay_open(struct replay *replay, uint32_t handle, uint64_t flags)
{
    OTF2_IoAccessMode mode = OTF2_IO_ACCESS_MODE_READ_ONLY;
    if (flags & OPEN_WRITE)
        mode = flags & OPEN_READ ? OTF2_IO_ACCESS_MODE_READ_WRITE : OTF2_IO_ACCESS_MODE_WRITE_ONLY;
    EMIT(replay, IoCreateHandle, handle, mode,
         flag_if(flags & OPEN_CREATE, OTF2_IO_CREATION_FLAG_CREATE) |
             flag_if(flags & OPEN_EXCLUSIVE, OTF2_IO_CREATION_FLAG_EXCLUSIVE) |
             flag_if(flags & OPEN_UNIQUE, OTF2_IO_CREATION_FLAG_UNIQUE) |
             flag_if(flags & OPEN_SEQUENTIAL, OTF2_IO_CREATION_FLAG_NO_SEEK),
         flag_if(flags & OPEN_APPEND, OTF2_IO_STATUS_FLAG_APPEND) |
             flag_if(flags & OPEN_DELETE_ON_CLOSE, OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE));
}

static void replay_io(struct replay *replay, enum record_kind kind, const uint64_t *field)
{
    uint32_t handle = (uint32_t)field[0];
    switch (kind) {
    case RECORD_IO_OPEN:
        replay_open(replay, handle, field[1]);
        break;
    case RECORD_IO_CLOSE:
        EMIT(replay, IoDestroyHandle, handle);
        break;
    case RECORD_IO_SEEK:
        EMIT(replay, IoSeek, handle, (int64_t)zigzag_decode(field[1]), (OTF2_IoSeekOption)field[2],
             field[3]);
        break;
    case RECORD_IO_BEGIN:
        EMIT(replay, IoOperationBegin, handle, (OTF2_IoOperationMode)(field[2] & 3),
             flag_if(field[2] & IO_NONBLOCKING, OTF2_IO_OPERATION_FLAG_NON_BLOCKING) |
                 flag_if(field[2] & IO_COLLECTIVE, OTF2_IO_OPERATION_FLAG_COLLECTIVE),
             field[3], field[1]);
        break;
    case RECORD_IO_ISSUED:
        EMIT(replay, IoOperationIssued, handle, field[1]);
        break;
    case RECORD_IO_DONE:
        EMIT(replay, IoOperationComplete, handle, field[2], field[1]);
        break;
    default:
        EMIT(replay, IoOperationCancelled, handle, field[1]);
    }
}

/* The first field names an object. If its definition was lost, so is the record. */
static void replay_fields(struct replay *replay, enum record_kind kind, const uint64_t *field)
{
    if (kind == RECORD_SEND || kind == RECORD_RECEIVE || kind == RECORD_SEND_REQUEST ||
        kind == RECORD_RECEIVE_DONE) {
        if (replay_knows(replay, DEF_COMM, field[0]))
            replay_message(replay, kind, field);
    } else if (kind == RECORD_COLLECTIVE || kind == RECORD_COLLECTIVE_DONE) {
        if (replay_knows(replay, DEF_COMM, field[0]))
            replay_collective(replay, kind, field);
    } else if (kind <= RECORD_COLLECTIVE_DONE) {
        replay_request(replay, kind, field[0]);
    } else if (kind <= RECORD_RMA_DONE) {
        if (replay_knows(replay, DEF_RMA_WINDOW, field[0]))
            replay_rma(replay, kind, field);
    } else if (kind == RECORD_IO_DELETE) {
        if (replay_knows(replay, DEF_FILE, field[0]))
            EMIT(replay, IoDeleteFile, MPI_IO_PARADIGM, (uint32_t)field[0]);
    } else if (replay_knows(replay, DEF_FILE_HANDLE, field[0])) {
        replay_io(replay, kind, field);
    }
}

bool replay_mpi_record(struct replay *replay, struct record *record)
{
    enum record_kind kind = record->kind;
    if (!(kind >= RECORD_SEND && kind <= RECORD_COLLECTIVE_DONE) &&
        !(kind >= RECORD_RMA_CREATE && kind <= RECORD_RMA_DONE) &&
        !(kind >= RECORD_IO_OPEN && kind <= RECORD_IO_CANCELLED))
        return false;
    uint64_t field[MPI_FIELDS_MAX] = {0};
    for (size_t i = 0; i < MPI_FIELDS_MAX && cursor_left(&record->fields) > 0; i++)
        field[i] = cursor_number(&record->fields);
    if (is_inside_mpi_call(replay))
        replay_fields(replay, kind, field);
    return true;
}
