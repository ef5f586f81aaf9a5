/* Another tool that intercepts MPI, such as Darshan, may stand between us and the MPI. The
 * program's calls then go on through it, while our own still go straight to PMPI. */
#ifndef PAPITRACE_ADAPTERS_MPI_CHAIN_H
#define PAPITRACE_ADAPTERS_MPI_CHAIN_H

#include "base/compiler.h"

#include <stdatomic.h>

/* That tool's file, or NULL. Set once, before any call. */
extern HIDDEN const char *chain_tool;

struct chain_link {
    const char *name;
    _Atomic(void *) next;
};

void *chain_next(struct chain_link *link);

#define CHAIN_CALL(link, function, ...)                                                            \
    (unlikely(chain_tool) ? ((__typeof__(&(function)))chain_next(link))(__VA_ARGS__)               \
                          : (function)(__VA_ARGS__))

#endif
