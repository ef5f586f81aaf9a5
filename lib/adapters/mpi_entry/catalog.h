/* The MPI adapters that are installed beside a library. Each has a file of facts, so that they
 * can be listed and chosen without loading any of them. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_CATALOG_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_CATALOG_H

#include "adapters/mpi_entry/family.h"
#include "base/buffer.h"

#include <limits.h>

struct installed_adapter {
    char name[64]; /* as in "openmpi-4.1.4" */
    char family[16];
    char mpi[PATH_MAX];  /* the library that it was built against */
    char stem[PATH_MAX]; /* its own files' path, without a suffix */
    bool is_stale;       /* it is from another build of papitrace, and cannot be loaded */
};

/* Gives the struct installed_adapter of those beside the library at this path. Those built against
 * an MPI near `wanted`, which is any path, come first, and then the newer versions. */
struct buffer catalog_read(const char *library, const char *wanted);

/* The family whose launcher seems to have started this process, or NULL. */
const char *catalog_family_of_launcher(void);

/* For a process that has no MPI: loads the one that goes best with its launcher, among the adapters
 * of a family, or of any for NULL. False if none can be loaded. */
bool catalog_load_mpi(const char *library, const char *family, struct installed_adapter *chosen);

#endif
