#include "adapters/mpi/collectives.h"

#include "adapters/mpi/comms.h"
#include "adapters/mpi/completion.h"

#include <limits.h>

enum {
    NO_ROOT = INT_MIN /* MPI_ROOT and MPI_PROC_NULL are small negative numbers */
};

struct traffic {
    uint64_t sent, received;
};

static const struct comm *comm_for(struct call *call, MPI_Comm handle, const void *request)
{
    const struct comm *comm =
        call->is_persistent ? comm_of_call(call, handle) : comm_for_events(call, handle);
    if (!comm)
        request_without_events(call, request);
    return comm;
}

/* The root's neighbours on an intercommunicator are never told who it is, so it logs that. */
static uint32_t root_field_of(const struct comm *comm, int root)
{
    if (likely(!comm->is_inter))
        return (uint32_t)root + 1;
    struct comm *counting = (struct comm *)(uintptr_t)comm; /* MPI orders its collectives */
    uint32_t number = counting->rooted_calls++ & ~ROOT_IS_IN_LOG;
    uint32_t own = (uint32_t)(comm->rank + (comm->peer_offset ? 0 : comm->peers));
    if (root == MPI_ROOT && !comm->was_last_root)
        JOURNAL_LOG(ENTRY_ROOT, log_number(comm->key), log_number(number), log_number(own));
    counting->was_last_root = root == MPI_ROOT;
    if (root == MPI_PROC_NULL)
        return number | ROOT_IS_IN_LOG;
    return (root == MPI_ROOT ? own : (uint32_t)root + comm->peer_offset) + 1;
}

/* A user's operation may have been traced inside the call, after the collective's begin. */
static void write_blocking(struct call *call, const struct comm *comm, enum collective operation,
                           uint32_t root_field, struct traffic traffic)
{
    bool has_nested = adapter_stream_offset() != call->entered_at;
    if (unlikely(has_nested))
        track_set_flag(call->track, THREAD_NESTS_IN_COLLECTIVES);
    EVENT_AT_RETURN(call, RECORD_COLLECTIVE, collective, .comm = comm->id, .operation = operation,
                    .root = root_field, .sent = traffic.sent, .received = traffic.received,
                    .begin = has_nested ? call->entered_at : 0);
}

static void write_collective(struct call *call, const struct comm *comm, enum collective operation,
                             int root, struct traffic traffic, const void *request)
{
    uint32_t root_field = root == NO_ROOT ? 0 : root_field_of(comm, root);
    if (!request) {
        write_blocking(call, comm, operation, root_field, traffic);
        return;
    }
    struct request started = {.id = request_new_id(),
                              .kind = REQUEST_COLLECTIVE,
                              .persistent = call->is_persistent,
                              .open = !call->is_persistent,
                              .object = comm->id,
                              .peer = root_field,
                              .tag = operation,
                              .bytes = {traffic.sent, traffic.received}};
    if (started.open)
        request_write_start(call, &started);
    request_follow(call, request, &started);
}

void collective_barrier(struct call *call, MPI_Comm comm, const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (known)
        write_collective(call, known, COLLECTIVE_BARRIER, NO_ROOT, (struct traffic){0}, request);
}

/* As if the root sent: it has a block for every peer, and each member has a single block. Only the
 * arguments that MPI calls significant on this rank are read. */
static struct traffic rooted_traffic(const struct call *call, const struct comm *comm, int root,
                                     struct blocks of_root, const void *single_buffer,
                                     struct blocks single)
{
    if (comm->is_inter && root == MPI_ROOT)
        return (struct traffic){blocks_total(call, of_root, comm->peers), 0};
    if (comm->is_inter && root == MPI_PROC_NULL)
        return (struct traffic){0};
    if (comm->is_inter || root != comm->rank)
        return (struct traffic){0, block_bytes(call, single, 0)};
    uint64_t total = blocks_total(call, of_root, comm->peers);
    if (is_in_place(call, single_buffer))
        return (struct traffic){total - block_bytes(call, of_root, root), 0};
    return (struct traffic){total, block_bytes(call, single, 0)};
}

void collective_from_root(struct call *call, enum collective operation, struct blocks sent,
                          const void *recvbuf, struct blocks received, int root, MPI_Comm comm,
                          const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (known)
        write_collective(call, known, operation, root,
                         rooted_traffic(call, known, root, sent, recvbuf, received), request);
}

void collective_to_root(struct call *call, enum collective operation, const void *sendbuf,
                        struct blocks sent, struct blocks received, int root, MPI_Comm comm,
                        const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (!known)
        return;
    struct traffic reversed = rooted_traffic(call, known, root, received, sendbuf, sent);
    write_collective(call, known, operation, root,
                     (struct traffic){reversed.received, reversed.sent}, request);
}

void collective_among_all(struct call *call, enum collective operation, const void *sendbuf,
                          struct blocks sent, struct blocks received, MPI_Comm comm,
                          const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (!known)
        return;
    struct traffic traffic = {.received = blocks_total(call, received, known->peers)};
    if (is_in_place(call, sendbuf)) {
        uint64_t own = block_bytes(call, received, known->rank);
        traffic.received -= own;
        traffic.sent = operation == COLLECTIVE_ALLGATHERV ? own * (uint64_t)(known->peers - 1)
                                                          : traffic.received;
    } else {
        traffic.sent = blocks_total(call, sent, known->peers);
    }
    write_collective(call, known, operation, NO_ROOT, traffic, request);
}

void collective_reduce_scatter(struct call *call, enum collective operation, const void *sendbuf,
                               struct blocks blocks, MPI_Comm comm, const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (!known)
        return;
    uint64_t own = block_bytes(call, blocks, known->rank);
    uint64_t kept = is_in_place(call, sendbuf) ? own : 0;
    struct traffic traffic = {blocks_total(call, blocks, known->size) - kept,
                              own * (uint64_t)known->peers - kept};
    write_collective(call, known, operation, NO_ROOT, traffic, request);
}

void collective_prefix(struct call *call, enum collective operation, const void *sendbuf,
                       int64_t count, MPI_Datatype type, MPI_Comm comm, const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (!known)
        return;
    int64_t to_itself = operation == COLLECTIVE_SCAN && !is_in_place(call, sendbuf);
    struct traffic traffic = {bytes_of(count * (known->size - known->rank - 1 + to_itself), type),
                              bytes_of(count * (known->rank + to_itself), type)};
    write_collective(call, known, operation, NO_ROOT, traffic, request);
}

/* At the edge of a grid that does not wrap, a block has a place but no neighbour. */
static struct traffic grid_traffic(const struct call *call, MPI_Comm comm, struct blocks sent,
                                   struct blocks received)
{
    struct traffic traffic = {0};
    int dimensions = 0;
    PMPI_Cartdim_get(comm, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int neighbors[2];
        PMPI_Cart_shift(comm, dimension, 1, &neighbors[0], &neighbors[1]);
        for (int side = 0; side < 2; side++) {
            if (neighbors[side] == MPI_PROC_NULL)
                continue;
            traffic.sent += block_bytes(call, sent, 2 * dimension + side);
            traffic.received += block_bytes(call, received, 2 * dimension + side);
        }
    }
    return traffic;
}

/* Returns the id of their group plus one, or 0 when memory has run out. */
static uint32_t log_sources(MPI_Comm comm, int rank, int topology, int sources, int targets)
{
    int dimensions = 0;
    if (topology == MPI_CART)
        PMPI_Cartdim_get(comm, &dimensions);
    size_t count = (size_t)sources + 2 * (size_t)dimensions;
    struct buffer lists = {0};
    int *ranks = buffer_extend(&lists, 2 * (count + (size_t)targets + 1) * sizeof *ranks);
    if (!ranks)
        return 0;
    for (int dimension = 0; dimension < dimensions; dimension++)
        PMPI_Cart_shift(comm, dimension, 1, ranks + dimension, ranks + dimensions + dimension);
    if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors(comm, rank, sources, ranks);
    if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors(comm, sources, ranks, ranks + count, targets, ranks + 2 * count,
                                  ranks + 2 * count + targets);
    uint32_t id = group_of_ranks(comm, ranks, count).id;
    buffer_release(&lists);
    return id + 1;
}

void collective_among_neighbors(struct call *call, enum collective operation, struct blocks sent,
                                struct blocks received, MPI_Comm comm, const void *request)
{
    const struct comm *known = comm_for(call, comm, request);
    if (!known)
        return;
    int topology = MPI_UNDEFINED;
    int sources = 0;
    int targets = 0;
    int weighted = 0;
    PMPI_Topo_test(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(comm, &sources, &targets, &weighted);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(comm, known->rank, &sources);
        targets = sources;
    }
    struct traffic traffic = {blocks_total(call, sent, targets),
                              blocks_total(call, received, sources)};
    if (topology == MPI_CART)
        traffic = grid_traffic(call, comm, sent, received);
    write_collective(call, known, operation, NO_ROOT, traffic, request);
    struct comm *caching = (struct comm *)(uintptr_t)known; /* MPI orders its collectives */
    if (call->track && !known->neighbors)
        caching->neighbors = log_sources(comm, known->rank, topology, sources, targets);
    if (call->track && known->neighbors)
        EVENT_AT_RETURN(call, RECORD_NEIGHBORS, neighbors, .group = known->neighbors - 1);
}
