/* What only the static library needs. Its wrappers are part of the program and are for one MPI, so
 * no call can be sent past them to another. */
#include "adapters/mpi_entry/loaded.h"
#include "job/notice.h"
#include "papitrace_binding.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Such a program would crash at its first handle. Before main it has done no work that could be
 * lost. */
__attribute__((constructor(101))) static void refuse_other_mpi(void)
{
    for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        const char *family = strstr(module->l_name, "/libmpi") ? loaded_family(module) : NULL;
        if (family && strcmp(family, DEFAULT_MPI_FAMILY) != 0) {
            say("the program cannot run: it holds libpapitrace.a, which was built "
                "for " DEFAULT_MPI_NAME ", and uses another MPI, %.600s. Link it with the shared "
                "libpapitrace, which serves any",
                module->l_name);
            _exit(EXIT_FAILURE);
        }
    }
}

int papitrace_attach_mpi(void)
{
    return PAPITRACE_OK;
}
