#include "adapters/mpi/comms.h"

#include "job/notice.h"

struct object_table comm_table;
const struct comm *world_comm;

static void log_comm(const struct comm *comm, const char *name)
{
    JOURNAL_LOG(ENTRY_COMM, log_number(comm->id), log_number(comm->key), log_number(comm->group.id),
                log_number(comm->parent_id), log_text(name),
                log_number(name_priority(comm->renamings)));
}

uint64_t name_priority(uint32_t renamings)
{
    return renamings ? (uint64_t)(mpi.size - mpi.rank) << 32 | renamings : 0;
}

uint64_t comm_origin(const struct comm *comm, const char *kind)
{
    uint64_t origin = hash_mix(hash_text(kind), comm->key);
    return comm->size == 1 ? hash_mix(origin, (uint64_t)mpi.rank) : origin;
}

/* Appends both groups of an intercommunicator, in the order on which both sides agree. */
static bool append_both_groups(struct buffer *members, MPI_Comm handle, MPI_Group local,
                               struct comm *comm)
{
    MPI_Group remote;
    PMPI_Comm_remote_group(handle, &remote);
    PMPI_Comm_remote_size(handle, &comm->peers);
    bool ours = group_append_members(members, local) && group_append_members(members, remote);
    comm->peer_offset = (uint32_t)comm->size;
    if (ours && BUFFER_ITEMS(members, int)[comm->size] < BUFFER_ITEMS(members, int)[0]) {
        buffer_clear(members);
        ours = group_append_members(members, remote) && group_append_members(members, local);
        comm->peer_offset = 0;
    }
    PMPI_Group_free(&remote);
    return ours;
}

/* False if the communicator has members in another job. */
static bool describe(MPI_Comm handle, struct comm *comm)
{
    int is_inter = 0;
    MPI_Group local;
    PMPI_Comm_test_inter(handle, &is_inter);
    PMPI_Comm_rank(handle, &comm->rank);
    PMPI_Comm_size(handle, &comm->size);
    PMPI_Comm_group(handle, &local);
    comm->is_inter = is_inter;
    comm->peers = comm->size;

    struct buffer members = {0};
    bool ours = is_inter ? append_both_groups(&members, handle, local, comm)
                         : group_append_members(&members, local);
    /* MPICH 5.0 gives a graph with fewer nodes than ranks the group of its parent. */
    size_t count = is_inter ? BUFFER_COUNT(&members, int) : (size_t)comm->size;
    if (ours)
        comm->group = group_of(BUFFER_ITEMS(&members, int),
                               count == 1 && handle != MPI_COMM_WORLD ? 0 : count);
    buffer_release(&members);
    PMPI_Group_free(&local);
    return ours;
}

static const struct comm *add(MPI_Comm handle, struct comm description, const struct comm *parent,
                              uint64_t distinction, const char *name)
{
    struct comm *comm = object_add(&comm_table, KEY_OF(handle), sizeof *comm, &description.id);
    if (!comm)
        return NULL;
    uint64_t origin =
        hash_mix(hash_mix(description.group.hash, parent ? parent->key : 0), distinction);
    description.key = object_key(origin);
    description.parent_id =
        parent && (description.size > 1 || description.is_inter) ? parent->id + 1 : 0;
    description.renamings = description.rooted_calls = 0;
    description.was_last_root = false;
    *comm = description;
    log_comm(comm, name);
    return comm;
}

static const struct comm *add_predefined(MPI_Comm handle, const char *name)
{
    struct comm description = {0};
    return describe(handle, &description) ? add(handle, description, NULL, hash_text(name), name)
                                          : NULL;
}

void comms_start(void)
{
    groups_start();
    world_comm = add_predefined(MPI_COMM_WORLD, "MPI_COMM_WORLD");
    add_predefined(MPI_COMM_SELF, "MPI_COMM_SELF");
}

void comm_made(MPI_Comm parent, MPI_Comm made, int tag)
{
    struct comm description = {0};
    if (made == MPI_COMM_NULL)
        return;
    if (describe(made, &description))
        add(made, description, comm_find(parent), (uint32_t)tag, "");
    else
        object_forget(&comm_table, KEY_OF(made));
}

/* Threads may make several at once, in an order that differs between the sides. So each side tells
 * the other which of its own this is. */
void comm_made_between(MPI_Comm local, MPI_Comm made)
{
    struct comm description = {0};
    if (made == MPI_COMM_NULL || !describe(made, &description)) {
        object_forget(&comm_table, KEY_OF(made));
        return;
    }
    const struct comm *side = comm_find(local);
    uint64_t ours = side ? object_key(comm_origin(side, "intercommunicator")) : 0;
    uint64_t theirs = 0;
    PMPI_Allreduce(&ours, &theirs, 1, MPI_UINT64_T, MPI_BOR, made);
    add(made, description, NULL, ours + theirs, "");
}

/* This asks MPI nothing, as the result of MPI_Comm_idup may not be used yet. */
void comm_duplicated(MPI_Comm parent, MPI_Comm made)
{
    const struct comm *original = comm_find(parent);
    if (original)
        add(made, *original, original, 0, "");
    else
        object_forget(&comm_table, KEY_OF(made));
}

void comm_met(struct call *call, MPI_Comm handle)
{
    const struct comm *comm = call->track && handle != MPI_COMM_NULL ? comm_find(handle) : NULL;
    if (comm)
        EVENT_AT_RETURN(call, RECORD_MEETING, meeting, .comm = comm->id);
}

static void report_unknown(void)
{
    notice("communication with another job (spawn, connect, accept), or on a communicator that was "
           "made behind papitrace's back, appears as regions without messages");
    call_note_unrecorded();
}

void comm_reaches_other_job(MPI_Comm made)
{
    object_forget(&comm_table, KEY_OF(made));
    report_unknown();
}

void comm_report_unknown(const struct call *call)
{
    static atomic_bool reported;
    if (!call->outer.frame && !atomic_exchange(&reported, true))
        report_unknown();
}

void comm_named(MPI_Comm handle, const char *name, size_t length)
{
    struct comm *comm = object_find(&comm_table, KEY_OF(handle));
    if (!comm)
        return;
    char text[MPI_MAX_OBJECT_NAME + 1];
    copy_text(text, sizeof text, name, length);
    comm->renamings++;
    log_comm(comm, text);
}

void comm_about_to_be_freed(struct call *call, MPI_Comm handle)
{
    object_remember(call, &comm_table, KEY_OF(handle));
}

void comm_freed(struct call *call)
{
    object_release(call, &comm_table);
}
