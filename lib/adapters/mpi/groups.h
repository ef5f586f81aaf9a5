/* Groups of ranks, logged once each however many communicators share them. */
#ifndef PAPITRACE_ADAPTERS_MPI_GROUPS_H
#define PAPITRACE_ADAPTERS_MPI_GROUPS_H

#include "adapters/mpi/call.h"
#include "base/buffer.h"

struct group {
    uint32_t id;
    uint64_t hash; /* of its members, so the same on every rank */
};

void groups_start(void);
void groups_end(void);

/* Appends each member's world rank, as an int. False if one belongs to another job. */
bool group_append_members(struct buffer *members, MPI_Group group);

/* The group of these ranks of a communicator, which may repeat or be MPI_PROC_NULL. It sorts the
 * list, and overwrites it. */
struct group group_of_ranks(MPI_Comm comm, int *ranks, size_t count);

/* No members means "self": the one group that is a different process for each rank. */
struct group group_of(const int *members, size_t count);

#endif
