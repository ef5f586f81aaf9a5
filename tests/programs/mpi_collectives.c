/* Collectives and communicators, for four ranks. Blocks are ints; rank r's own has r + 1. */
#include "mpi_cases.h"

#ifdef LARGE_COUNTS
typedef MPI_Count count_type;
typedef MPI_Aint place_type;
#define CALL(name, ...) MPI_##name##_c(__VA_ARGS__)
#define MPI_Barrier_c MPI_Barrier
#define MPI_Ibarrier_c MPI_Ibarrier
#define MPI_Barrier_init_c MPI_Barrier_init
#else
typedef int count_type;
typedef int place_type;
#define CALL(name, ...) MPI_##name(__VA_ARGS__)
#endif

#ifdef PERSISTENT
#define RUN_REQUEST (MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE))
#define BOTH_FORMS(blocking, nonblocking, ...)                                                     \
    (CALL(blocking##_init, __VA_ARGS__, MPI_INFO_NULL, &request), RUN_REQUEST, RUN_REQUEST,        \
     MPI_Request_free(&request))
#else
#define BOTH_FORMS(blocking, nonblocking, ...)                                                     \
    (CALL(blocking, __VA_ARGS__), CALL(nonblocking, __VA_ARGS__, &request),                        \
     MPI_Wait(&request, MPI_STATUS_IGNORE))
#endif

static int in[64], out[64];
static const count_type counts[] = {1, 2, 3, 4};
static const place_type places[] = {0, 4, 8, 12};
static const place_type byte_places[] = {0, 32, 64, 96};
static MPI_Request request;

static void every_collective(void *own, void *root_own)
{
    const int root = 1;
    const count_type mine = counts[rank];
    const count_type pairwise[] = {rank, rank + 1, rank + 2, rank + 3};
    const place_type wide_places[] = {0, 8, 16, 24};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    BOTH_FORMS(Barrier, Ibarrier, WORLD);
    BOTH_FORMS(Bcast, Ibcast, in, 2, MPI_INT, root, WORLD);
    BOTH_FORMS(Scatter, Iscatter, out, 2, MPI_INT, root_own, 2, MPI_INT, root, WORLD);
    BOTH_FORMS(Scatterv, Iscatterv, out, rank == root ? counts : NULL, places, MPI_INT, root_own,
               mine, MPI_INT, root, WORLD);
    BOTH_FORMS(Reduce, Ireduce, root_own, out, 2, MPI_INT, MPI_SUM, root, WORLD);
    BOTH_FORMS(Gather, Igather, root_own, 2, MPI_INT, out, 2, MPI_INT, root, WORLD);
    BOTH_FORMS(Gatherv, Igatherv, root_own, mine, MPI_INT, out, rank == root ? counts : NULL,
               places, MPI_INT, root, WORLD);
    BOTH_FORMS(Allreduce, Iallreduce, own, out, 2, MPI_INT, MPI_SUM, WORLD);
    BOTH_FORMS(Allgather, Iallgather, own, 2, MPI_INT, out, 2, MPI_INT, WORLD);
    BOTH_FORMS(Allgatherv, Iallgatherv, own, mine, MPI_INT, out, counts, places, MPI_INT, WORLD);
    BOTH_FORMS(Alltoall, Ialltoall, own, 2, MPI_INT, out, 2, MPI_INT, WORLD);
    BOTH_FORMS(Alltoallv, Ialltoallv, own, pairwise, wide_places, MPI_INT, out, pairwise,
               wide_places, MPI_INT, WORLD);
    BOTH_FORMS(Alltoallw, Ialltoallw, own, pairwise, byte_places, types, out, pairwise, byte_places,
               types, WORLD);
    BOTH_FORMS(Reduce_scatter, Ireduce_scatter, own, out, counts, MPI_INT, MPI_SUM, WORLD);
    BOTH_FORMS(Reduce_scatter_block, Ireduce_scatter_block, own, out, 2, MPI_INT, MPI_SUM, WORLD);
    BOTH_FORMS(Scan, Iscan, own, out, 2, MPI_INT, MPI_SUM, WORLD);
    BOTH_FORMS(Exscan, Iexscan, own, out, 2, MPI_INT, MPI_SUM, WORLD);
}

static void separate(void)
{
    every_collective(in, in);
}

static void in_place(void)
{
    every_collective(MPI_IN_PLACE, rank == 1 ? MPI_IN_PLACE : (void *)in);
}

/* Three topologies in which rank 0 has one neighbour, and rank 1 two. */
static void neighbors(void)
{
    const count_type twos[] = {2, 2};
    const int weights[] = {1, 1};
    const int ends[] = {1, 3, 5, 6};
    const int edges[] = {1, 0, 2, 1, 3, 2};
    const int *own_edges = edges + (rank ? ends[rank - 1] : 0);
    const int degree = rank == 0 || rank == 3 ? 1 : 2;
    const MPI_Aint offsets[] = {0, 32};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Comm lines[3];
    MPI_Cart_create(WORLD, 1, &size, &(int){0}, 0, &lines[0]);
    MPI_Graph_create(WORLD, 4, ends, edges, 0, &lines[1]);
    MPI_Dist_graph_create_adjacent(WORLD, degree, own_edges, weights, degree, own_edges, weights,
                                   MPI_INFO_NULL, 0, &lines[2]);
    for (int i = 0; i < 3; i++) {
        MPI_Comm line = lines[i];
        BOTH_FORMS(Neighbor_allgather, Ineighbor_allgather, in, 2, MPI_INT, out, 2, MPI_INT, line);
        BOTH_FORMS(Neighbor_allgatherv, Ineighbor_allgatherv, in, 2, MPI_INT, out, twos, places,
                   MPI_INT, line);
        BOTH_FORMS(Neighbor_alltoall, Ineighbor_alltoall, in, 2, MPI_INT, out, 2, MPI_INT, line);
        BOTH_FORMS(Neighbor_alltoallv, Ineighbor_alltoallv, in, twos, places, MPI_INT, out, twos,
                   places, MPI_INT, line);
        BOTH_FORMS(Neighbor_alltoallw, Ineighbor_alltoallw, in, twos, offsets, types, out, twos,
                   offsets, types, line);
        MPI_Comm_free(&line);
    }
}

static void use(MPI_Comm *comm, const char *name)
{
    if (*comm == MPI_COMM_NULL)
        return;
    MPI_Comm_set_name(*comm, name);
    pass_around(*comm, 0);
    MPI_Comm_free(comm);
}

/* Each is freed before the next is made, so their handles are reused. */
static void communicators(void)
{
    MPI_Comm comm;
    MPI_Comm grid;
    MPI_Group everyone;
    MPI_Group some;
    MPI_Comm_group(WORLD, &everyone);
    MPI_Group_incl(everyone, 3, (int[]){3, 0, 2}, &some);

    MPI_Comm_dup(WORLD, &comm), use(&comm, "dup");
    MPI_Comm_dup(WORLD, &comm), use(&comm, "dup");
    MPI_Comm_dup_with_info(WORLD, MPI_INFO_NULL, &comm), use(&comm, "dup_with_info");
    MPI_Comm_idup(WORLD, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE), use(&comm, "idup");
    MPI_Comm_split(WORLD, rank % 2, -rank, &comm), use(&comm, "split");
    MPI_Comm_split(WORLD, rank ? MPI_UNDEFINED : 0, 0, &comm), use(&comm, "alone");
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm), use(&comm, "node");
    MPI_Comm_create(WORLD, some, &comm), use(&comm, "create");
    if (rank != 1)
        MPI_Comm_create_group(WORLD, some, 5, &comm), use(&comm, "create_group");
    MPI_Cart_create(WORLD, 2, (int[]){2, 2}, (int[]){1, 1}, 1, &grid);
    MPI_Cart_sub(grid, (int[]){0, 1}, &comm), use(&comm, "row"), use(&grid, "grid");
    MPI_Graph_create(WORLD, 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm), use(&comm, "graph");
    MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, (int[]){(rank + 1) % size}, (int[]){1},
                          MPI_INFO_NULL, 0, &comm);
    use(&comm, "dist_graph");
    MPI_Group_free(&some);
    MPI_Group_free(&everyone);
}

/* Rank 3 faces ranks 2, 1 and 0, in that order. */
static void intercommunicators(void)
{
    MPI_Comm side;
    MPI_Comm inter;
    MPI_Comm copy;
    MPI_Comm merged;
    MPI_Comm_split(WORLD, rank == 3, -rank, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 3 ? 2 : 3, 1, &inter);
    MPI_Comm_set_name(inter, "inter");
    MPI_Comm_dup(inter, &copy);
    if (rank == 3) {
        for (int peer = 0; peer < 3; peer++) {
            MPI_Irecv(out, 1, MPI_INT, MPI_ANY_SOURCE, 1, inter, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            delivered(out[0], 1, sizeof(int));
            MPI_Send(in, 2, MPI_INT, peer, 2, copy);
        }
    } else {
        MPI_Send(&rank, 1, MPI_INT, 0, 1, inter);
        MPI_Recv(out, 2, MPI_INT, 0, 2, copy, MPI_STATUS_IGNORE);
        delivered(3, 2, 2 * sizeof(int));
    }
    MPI_Bcast(in, 2, MPI_INT, rank == 3 ? 1 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, inter);
    MPI_Allgather(in, 2, MPI_INT, out, 2, MPI_INT, inter);
    MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM,
               rank == 3   ? 2
               : rank == 0 ? MPI_ROOT
                           : MPI_PROC_NULL,
               inter);
    MPI_Bcast(in, 1, MPI_INT, rank == 3 ? MPI_ROOT : 0, inter);
    MPI_Ibcast(in, 1, MPI_INT,
               rank == 3   ? 2
               : rank == 0 ? MPI_ROOT
                           : MPI_PROC_NULL,
               inter, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Intercomm_merge(inter, rank != 3, &merged), use(&merged, "merged");
    MPI_Comm_disconnect(&copy);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static int say_goodbye(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    pass_around(WORLD, 3);
    return MPI_SUCCESS;
}

/* Libraries clean up like this, at the start of MPI_Finalize. */
static void finalize_callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void spawn(void)
{
    MPI_Comm other;
    MPI_Comm merged;
    MPI_Comm_get_parent(&other);
    int is_child = other != MPI_COMM_NULL;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (!is_child && MPI_Comm_spawn(program, (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0, WORLD,
                                    &other, MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
        return;
    MPI_Sendrecv(&is_child, 1, MPI_INT, 0, 0, out, 1, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
    fprintf(facts, "met %s\n", out[0] ? "child" : "parent");
    MPI_Intercomm_merge(other, is_child, &merged);
    MPI_Barrier(merged);
    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&other);
}

const struct mpi_case cases[] = {{"separate", separate},
                                 {"in_place", in_place},
                                 {"neighbors", neighbors},
                                 {"communicators", communicators},
                                 {"intercommunicators", intercommunicators},
                                 {"finalize_callback", finalize_callback},
                                 {"spawn", spawn},
                                 {0}};
