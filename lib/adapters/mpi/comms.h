/* The communicators that the trace knows: all but those that reach another job.
 *
 * Readers mishandle OTF2's InterComm, so an intercommunicator is defined as an ordinary one over
 * both groups, the one with the lower leader first, and its peers' ranks are shifted to match. */
#ifndef PAPITRACE_ADAPTERS_MPI_COMMS_H
#define PAPITRACE_ADAPTERS_MPI_COMMS_H

#include "adapters/mpi/arguments.h"
#include "adapters/mpi/groups.h"
#include "adapters/mpi/objects.h"

struct comm {
    uint32_t id;
    uint32_t parent_id; /* plus one; 0 for none */
    uint64_t key;
    struct group group;
    int rank;
    int size;
    bool is_inter;
    int peers;            /* the size of the remote group, or else `size` */
    uint32_t peer_offset; /* where the peers start in the definition */
    uint32_t renamings;
    uint32_t rooted_calls; /* counted on an intercommunicator only */
    bool was_last_root;
    uint32_t
        neighbors; /* the id of the group of its topology's sources, plus one; 0 until needed */
};

extern HIDDEN struct object_table comm_table;
extern HIDDEN const struct comm *world_comm;

static inline const struct comm *comm_find(MPI_Comm handle)
{
    return likely(handle == MPI_COMM_WORLD) ? world_comm : object_find(&comm_table, KEY_OF(handle));
}

void comm_report_unknown(const struct call *call);

/* The communicator of a call that has succeeded; NULL, with a notice, if it is not known. */
static inline const struct comm *comm_of_call(const struct call *call, MPI_Comm handle)
{
    const struct comm *comm = comm_find(handle);
    if (unlikely(!comm))
        comm_report_unknown(call);
    return comm;
}

/* The same, but also NULL if the call is not recorded. */
static inline const struct comm *comm_for_events(const struct call *call, MPI_Comm handle)
{
    const struct comm *comm = comm_of_call(call, handle);
    return comm && call_is_recorded(call) ? comm : NULL;
}

/* The origin for object_key of something that is made over a communicator. */
uint64_t comm_origin(const struct comm *comm, const char *kind);

/* Ranks may name one object differently. The lowest rank's latest name wins. */
uint64_t name_priority(uint32_t renamings);

void comms_start(void);
void comm_made(MPI_Comm parent, MPI_Comm made, int tag);
void comm_made_between(MPI_Comm local, MPI_Comm made);
void comm_duplicated(MPI_Comm parent, MPI_Comm made);

/* Notes whose members had to make this call together, unless that is MPI_COMM_NULL. */
void comm_met(struct call *call, MPI_Comm handle);

void comm_reaches_other_job(MPI_Comm made);
void comm_named(MPI_Comm handle, const char *name, size_t length);
void comm_about_to_be_freed(struct call *call, MPI_Comm handle);
void comm_freed(struct call *call);

#endif
