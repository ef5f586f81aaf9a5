#include "adapters/mpi/arguments.h"

#include "base/text.h"

static int64_t block_count(struct blocks blocks, int peer)
{
    if (!blocks.counts)
        return blocks.count;
    return blocks.has_large_counts ? ((const MPI_Count *)blocks.counts)[peer]
                                   : ((const int *)blocks.counts)[peer];
}

uint64_t block_bytes(const struct call *call, struct blocks blocks, int peer)
{
    int64_t count = block_count(blocks, peer);
    if (!blocks.types || count <= 0)
        return bytes_of(count, blocks.type);
    if (call->language == LANGUAGE_C)
        return bytes_of(count, ((const MPI_Datatype *)blocks.types)[peer]);
    return bytes_of(count, PMPI_Type_f2c(((const MPI_Fint *)blocks.types)[peer]));
}

uint64_t blocks_total(const struct call *call, struct blocks blocks, int peers)
{
    if (!blocks.counts)
        return bytes_of(blocks.count * peers, blocks.type);
    uint64_t bytes = 0;
    int64_t elements = 0;
    for (int peer = 0; peer < peers; peer++) {
        if (blocks.types)
            bytes += block_bytes(call, blocks, peer);
        else
            elements += block_count(blocks, peer);
    }
    return bytes + bytes_of(elements, blocks.type);
}

void copy_text(char *out, size_t size, const char *text, size_t length)
{
    text_format(out, size, "%.*s", (int)MIN_OF(length, size - 1), text);
    if (length != SIZE_MAX)
        text_trim(out);
}
