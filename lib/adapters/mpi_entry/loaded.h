/* Finds the MPI that the program has loaded, in whatever scope and whenever it did. Nothing here
 * needs mpi.h or links an MPI, and every function keeps errno. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_LOADED_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_LOADED_H

#include "adapters/mpi_entry/family.h"

#include <link.h>
#include <stdbool.h>

/* These may return NULL. */
const struct link_map *loaded_module_at(const void *address);
const struct link_map *loaded_mpi(void);

/* NULL for a library that is no MPI. */
const char *loaded_family(const struct link_map *mpi);

/* The symbol in that module or in those that it depends on. */
void *loaded_symbol(const struct link_map *module, const char *name);

/* What the program would call under this name without papitrace, or NULL. */
void *loaded_next(const char *name);

/* The same, but it loads the MPI's own Fortran bindings if a linker has dropped them. If there is
 * still nothing to call, it ends the program as the dynamic loader would have. */
void *loaded_routine(const char *name);

/* The address of a variable as the module that holds `code` sees it, or NULL. */
void *loaded_import(const void *code, const char *name);

/* Another tool that wraps MPI's calls, and comes after papitrace or before it. Each gives its path,
 * which is "" for the program itself, or NULL. */
const char *loaded_tool_in_chain(void);
const char *loaded_tool_ahead(void);

/* Asks the MPI a question such as PMPI_Initialized. False if there is no MPI. */
bool loaded_mpi_says(const char *question);

/* Collective, once MPI runs. A rank that could not load its adapter would never join the others, so
 * all take this vote first, which needs none. It gives the lowest such rank, or -1, and also
 * this process's rank. An MPI of no known family has no vote. */
struct adapter_vote {
    int first_without, own_rank;
};
struct adapter_vote loaded_vote(bool has_adapter);

#endif
