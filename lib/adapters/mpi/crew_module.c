/* A module through which papitrace finish joins the ranks of a launcher. It needs nothing of the
 * library, and takes the MPI that the command has loaded. */
#include "adapters/mpi/mpi_crew.h"
#include "base/compiler.h"

#include <mpi.h>

EXPORTED bool papitrace_crew_start(struct crew *crew)
{
    if (PMPI_Init(NULL, NULL) != MPI_SUCCESS)
        return false;
    *crew = mpi_crew_create();
    return true;
}

EXPORTED void papitrace_crew_end(void)
{
    mpi_crew_destroy();
    PMPI_Finalize();
}
