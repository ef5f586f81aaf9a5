/* The families of MPI. Within one, handles and constants mean the same, so one adapter can serve
 * all its members. Across two they do not, and a wrapper of one would crash on the other's. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_FAMILY_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_FAMILY_H

#define FAMILY_OF_OPEN_MPI "openmpi"
#define FAMILY_OF_MPICH "mpich"   /* with Intel MPI, Cray MPICH and MVAPICH */
#define FAMILY_OF_ITS_OWN "other" /* its adapter serves only the very library it was built for */

/* Where the adapters are, from the folder of the shared library. */
#define ADAPTER_FOLDER "/papitrace/mpi/"

#endif
