#include "adapters/mpi/chain.h"

#include <dlfcn.h>
#include <errno.h>

const char *chain_tool;

void *chain_next(struct chain_link *link, void *otherwise)
{
    void *next = atomic_load_explicit(&link->next, memory_order_relaxed);
    if (next)
        return next;
    int saved_errno = errno;
    next = dlsym(RTLD_NEXT, link->name);
    errno = saved_errno;
    next = next ? next : otherwise;
    atomic_store(&link->next, next);
    return next;
}
