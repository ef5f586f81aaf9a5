#include "adapters/mpi/chain.h"

#include "adapters/mpi_entry/loaded.h"

const char *chain_tool;

__attribute__((constructor)) static void look_for_tool(void)
{
    chain_tool = loaded_tool_in_chain();
}

void *chain_next(struct chain_link *link)
{
    void *next = atomic_load_explicit(&link->next, memory_order_relaxed);
    if (!next)
        link->next = next = loaded_routine(link->name);
    return next;
}
