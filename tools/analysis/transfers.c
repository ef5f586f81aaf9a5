#include "analysis/transfers.h"

/* libotf2's callbacks pass every field, and each of ours needs only a few. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static OTF2_CallbackCode pass_on(void *data, uint64_t time, struct transfer transfer)
{
    struct walk *walk = walk_arrive(data, time);
    if (transfer.peer != NONE)
        transfer.peer = trace_process_of(walk->trace, transfer.comm, transfer.peer, walk->process);
    walk->transfer(walk, &transfer);
    return OTF2_CALLBACK_SUCCESS;
}

#define MESSAGE uint32_t peer, OTF2_CommRef comm, uint32_t tag, uint64_t bytes
#define ON_MESSAGE(name, kind)                                                                     \
    static OTF2_CallbackCode name(EVENT, MESSAGE)                                                  \
    {                                                                                              \
        return pass_on(data, time, (struct transfer){kind, comm, peer, tag, bytes, 0});            \
    }
#define ON_MESSAGE_OF_REQUEST(name, kind)                                                          \
    static OTF2_CallbackCode name(EVENT, MESSAGE, uint64_t request)                                \
    {                                                                                              \
        return pass_on(data, time, (struct transfer){kind, comm, peer, tag, bytes, request});      \
    }
#define ON_REQUEST(name, kind)                                                                     \
    static OTF2_CallbackCode name(EVENT, uint64_t request)                                         \
    {                                                                                              \
        return pass_on(data, time, (struct transfer){kind, NONE, NONE, 0, 0, request});            \
    }

ON_MESSAGE(on_send, TRANSFER_SEND)
ON_MESSAGE(on_receive, TRANSFER_RECEIVE)
ON_MESSAGE_OF_REQUEST(on_send_posted, TRANSFER_SEND_POSTED)
ON_MESSAGE_OF_REQUEST(on_receive_done, TRANSFER_RECEIVE_DONE)
ON_REQUEST(on_send_done, TRANSFER_SEND_DONE)
ON_REQUEST(on_receive_posted, TRANSFER_RECEIVE_POSTED)
ON_REQUEST(on_cancelled, TRANSFER_CANCELLED)
ON_REQUEST(on_collective_posted, TRANSFER_COLLECTIVE_POSTED)

#define COLLECTIVE                                                                                 \
    OTF2_CollectiveOp operation, OTF2_CommRef comm, uint32_t root, uint64_t sent, uint64_t received

/* Score-P records the making and freeing of a communicator as collectives. Freeing waits for none.
 */
static OTF2_CallbackCode on_collective(EVENT, COLLECTIVE)
{
    if (operation == OTF2_COLLECTIVE_OP_DESTROY_HANDLE)
        return OTF2_CALLBACK_SUCCESS;
    enum transfer_kind kind =
        operation == OTF2_COLLECTIVE_OP_CREATE_HANDLE ? TRANSFER_COMM_MADE : TRANSFER_COLLECTIVE;
    return pass_on(data, time, (struct transfer){kind, comm, root, operation, sent, 0});
}

static OTF2_CallbackCode on_collective_done(EVENT, COLLECTIVE, uint64_t request)
{
    return pass_on(
        data, time,
        (struct transfer){TRANSFER_COLLECTIVE_DONE, comm, root, operation, sent, request});
}

static OTF2_CallbackCode pass_on_window(struct walk *walk, uint64_t time, enum transfer_kind kind,
                                        OTF2_RmaWinRef window, uint32_t target, bool is_shared)
{
    uint32_t comm = (uint32_t)map_get(&walk->trace->comms_of_windows, window) - 1;
    return pass_on(walk, time, (struct transfer){kind, comm, target, window, is_shared, 0});
}

static OTF2_CallbackCode on_window_made_or_freed(EVENT, OTF2_RmaWinRef window)
{
    return pass_on_window(data, time, TRANSFER_FENCE, window, NONE, false);
}

static OTF2_CallbackCode on_fence(EVENT, OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level,
                                  OTF2_RmaWinRef window, uint32_t root, uint64_t sent,
                                  uint64_t received)
{
    return operation == OTF2_COLLECTIVE_OP_BARRIER
               ? pass_on_window(data, time, TRANSFER_FENCE, window, NONE, false)
               : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_window_lock(EVENT, OTF2_RmaWinRef window, uint32_t target, uint64_t id,
                                        OTF2_LockType type)
{
    return pass_on_window(data, time, TRANSFER_WINDOW_LOCK, window, target,
                          type == OTF2_LOCK_SHARED);
}

static OTF2_CallbackCode on_window_unlock(EVENT, OTF2_RmaWinRef window, uint32_t target,
                                          uint64_t id)
{
    return pass_on_window(data, time, TRANSFER_WINDOW_UNLOCK, window, target, false);
}

static OTF2_CallbackCode on_fork(EVENT, OTF2_Paradigm paradigm, uint32_t threads)
{
    return pass_on(data, time, (struct transfer){TRANSFER_FORK, NONE, NONE, 0, 0, 0});
}

#define ON_TEAM(name, kind)                                                                        \
    static OTF2_CallbackCode name(EVENT, OTF2_CommRef team)                                        \
    {                                                                                              \
        return pass_on(data, time, (struct transfer){kind, team, NONE, 0, 0, 0});                  \
    }
#define ON_LOCK(name, kind)                                                                        \
    static OTF2_CallbackCode name(EVENT, OTF2_Paradigm paradigm, uint32_t lock, uint32_t order)    \
    {                                                                                              \
        return paradigm == OTF2_PARADIGM_OPENMP                                                    \
                   ? pass_on(data, time, (struct transfer){kind, NONE, NONE, lock, 0, order})      \
                   : OTF2_CALLBACK_SUCCESS;                                                        \
    }

ON_TEAM(on_team_begin, TRANSFER_TEAM_BEGIN)
ON_TEAM(on_team_end, TRANSFER_TEAM_END)
ON_LOCK(on_acquire, TRANSFER_ACQUIRE)
ON_LOCK(on_release, TRANSFER_RELEASE)
// NOLINTEND(misc-unused-parameters)

static void add_callbacks(OTF2_EvtReaderCallbacks *callbacks)
{
    OTF2_EvtReaderCallbacks_SetMpiSendCallback(callbacks, on_send);
    OTF2_EvtReaderCallbacks_SetMpiRecvCallback(callbacks, on_receive);
    OTF2_EvtReaderCallbacks_SetMpiIsendCallback(callbacks, on_send_posted);
    OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(callbacks, on_receive_done);
    OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(callbacks, on_send_done);
    OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(callbacks, on_receive_posted);
    OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(callbacks, on_cancelled);
    OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(callbacks, on_collective);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(callbacks,
                                                                    on_collective_posted);
    OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(callbacks, on_collective_done);
    OTF2_EvtReaderCallbacks_SetRmaWinCreateCallback(callbacks, on_window_made_or_freed);
    OTF2_EvtReaderCallbacks_SetRmaWinDestroyCallback(callbacks, on_window_made_or_freed);
    OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(callbacks, on_fence);
    OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(callbacks, on_window_lock);
    OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(callbacks, on_window_unlock);
    OTF2_EvtReaderCallbacks_SetThreadForkCallback(callbacks, on_fork);
    OTF2_EvtReaderCallbacks_SetThreadTeamBeginCallback(callbacks, on_team_begin);
    OTF2_EvtReaderCallbacks_SetThreadTeamEndCallback(callbacks, on_team_end);
    OTF2_EvtReaderCallbacks_SetThreadAcquireLockCallback(callbacks, on_acquire);
    OTF2_EvtReaderCallbacks_SetThreadReleaseLockCallback(callbacks, on_release);
}

void transfers_join(struct walk *walk)
{
    walk->add_callbacks[0] = add_callbacks;
}
