/* The shared library's MPI entry points are stubs, which link no MPI. The first that is called
 * finds the program's MPI, and binds all of them to the adapter for it. Without one, they go
 * straight to that MPI. So papitrace never changes which MPI a program runs on. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_BINDER_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_BINDER_H

#include "base/compiler.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

/* Every argument of a traced call is an integer or an address, whichever the MPI. */
typedef uintptr_t argument;
typedef void (*stub_target)(void);

/* generate.py makes these. */
extern HIDDEN const size_t stub_count;
extern HIDDEN const char *const stub_names[];
extern HIDDEN _Atomic(stub_target) stub_targets[];

__attribute__((cold)) stub_target binder_bind(size_t stub);

/* The stubs of the calls that start MPI end with this. */
void binder_note_start(void);

static ALWAYS_INLINE stub_target binder_target(size_t stub)
{
    stub_target target = atomic_load_explicit(&stub_targets[stub], memory_order_acquire);
    return likely(target) ? target : binder_bind(stub);
}

#endif
