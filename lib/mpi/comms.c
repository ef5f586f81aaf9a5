#include "mpi/comms.h"

#include "base/guard.h"
#include "base/hash.h"
#include "base/notice.h"
#include "journal/journal.h"
#include "journal/members.h"

static struct comm world, self;

static void log_comm(const struct comm *comm, const char *name)
{
    struct buffer runs = {0};
    if (comm == &world) {
        buffer_put_number(&runs, 0);
        buffer_put_number(&runs, (uint64_t)mpi.size);
        buffer_put_number(&runs, zigzag_encode(1));
    }
    struct buffer *entry = journal_entry(ENTRY_GROUP);
    buffer_put_number(entry, comm->id);
    buffer_put_bytes(entry, runs.data, runs.size);
    journal_entry_commit();
    buffer_release(&runs);

    entry = journal_entry(ENTRY_COMM);
    buffer_put_number(entry, comm->id);
    buffer_put_number(entry, hash_text(name));
    buffer_put_number(entry, comm->id);
    buffer_put_number(entry, 0);
    buffer_put_text(entry, name);
    buffer_put_number(entry, 0);
    journal_entry_commit();
}

void comms_start(void)
{
    world = (struct comm){0, mpi.rank, mpi.size};
    self = (struct comm){1, 0, 1};
    struct guard guard;
    guard_enter_locked(&guard);
    log_comm(&world, "MPI_COMM_WORLD");
    log_comm(&self, "MPI_COMM_SELF");
    guard_leave(&guard);
}

const struct comm *comm_for_events(const struct call *call, MPI_Comm handle)
{
    if (call->recorder && (handle == MPI_COMM_WORLD || handle == MPI_COMM_SELF))
        return handle == MPI_COMM_WORLD ? &world : &self;
    if (call->recorder)
        notice("calls on communicators other than MPI_COMM_WORLD and MPI_COMM_SELF are regions "
               "without messages");
    call_note_unrecorded();
    return NULL;
}
