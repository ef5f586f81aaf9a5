/* Comes first in every source of a module, and leads its uses of the library to the exported
 * names. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_INNER_NAMES_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_INNER_NAMES_H

#define IN_MODULE
#define PRAGMA(text) _Pragma(#text)
#define FUNCTION(name) PRAGMA(redefine_extname name papitrace_inner_##name)
#define DATA(name) FUNCTION(name)
#include "adapters/mpi_entry/inner.def"

#endif
