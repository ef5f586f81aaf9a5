#include "adapters/mpi/groups.h"

#include "adapters/mpi/objects.h"

static MPI_Group world_group;
static struct map ids_by_hash;

void groups_start(void)
{
    PMPI_Comm_group(MPI_COMM_WORLD, &world_group);
}

void groups_end(void)
{
    PMPI_Group_free(&world_group);
}

bool group_append_members(struct buffer *members, MPI_Group group)
{
    int size = 0;
    PMPI_Group_size(group, &size);
    size_t bytes = (size_t)size * sizeof(int);
    int *world_ranks = buffer_extend(members, 2 * bytes);
    if (!world_ranks) {
        call_note_out_of_memory();
        return false;
    }
    int *ranks = world_ranks + size;
    for (int rank = 0; rank < size; rank++)
        ranks[rank] = rank;
    if (group == world_group)
        memcpy(world_ranks, ranks, bytes);
    else if (size > 0)
        PMPI_Group_translate_ranks(group, size, ranks, world_group, world_ranks);
    members->size -= bytes;
    for (int rank = 0; rank < size; rank++)
        if (world_ranks[rank] < 0)
            return false;
    return true;
}

struct group group_of(const int *members, size_t count)
{
    struct buffer runs = {0};
    members_compress(&runs, members, count);
    struct group group = {.hash = hash_bytes(members, count * sizeof *members)};
    tables_lock();
    uint64_t known = map_get(&ids_by_hash, group.hash);
    group.id = (uint32_t)(known ? known - 1 : ids_by_hash.count);
    if (!known && (runs.failed || !map_put(&ids_by_hash, group.hash, (uint64_t)group.id + 1))) {
        group.id = UINT32_MAX;
        call_note_out_of_memory();
    } else if (!known) {
        JOURNAL_LOG(ENTRY_GROUP, log_number(group.id), log_bytes(runs.data, runs.size));
    }
    tables_unlock();
    buffer_release(&runs);
    return group;
}

static int ascending(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

struct group group_of_ranks(MPI_Comm comm, int *ranks, size_t count)
{
    MPI_Group group;
    PMPI_Comm_group(comm, &group);
    qsort(ranks, count, sizeof *ranks, ascending);
    size_t kept = 0;
    int previous = -1;
    for (size_t i = 0; i < count; i++) {
        int rank = ranks[i];
        if (rank > previous)
            PMPI_Group_translate_ranks(group, 1, &rank, world_group, &ranks[kept++]);
        previous = MAX_OF(previous, rank);
    }
    PMPI_Group_free(&group);
    return group_of(ranks, kept);
}
