#include "adapters/mpi/lifecycle.h"

#include "adapters/mpi/chain.h"
#include "adapters/mpi/comms.h"
#include "adapters/mpi/linkage.h"
#include "adapters/mpi/mpi_crew.h"
#include "job/notice.h"
#include "job/settings.h"
#include "papitrace_binding.h"

#include <errno.h>

static struct crew crew;
static bool ends_by_callback;

int papitrace_attach_mpi(void)
{
    if (linkage_attach_late())
        mpi.late_start = lifecycle_started;
    return PAPITRACE_OK;
}

bool lifecycle_begin(struct call *call, enum call_id id, enum language language)
{
    if (mpi.size > 0 || call_is_nested(call) || linkage_yield_to_other_mpi())
        return false;
    call_push(call, id, language);
    call_enter_region(call, id);
    return true;
}

static void end_tracing(void)
{
    int saved_errno = errno;
    mpi.traced = false;
    adapter_finish_with_crew(&crew);
    groups_end();
    mpi_crew_destroy();
    errno = saved_errno;
}

static int on_self_freed(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)comm, (void)key, (void)value, (void)extra;
    end_tracing();
    return MPI_SUCCESS;
}

/* MPI_Finalize begins by deleting MPI_COMM_SELF's attributes, newest first. Ours is the oldest, so
 * libraries that still communicate in their own callbacks finish first, and are traced. */
static bool arrange_callback(void)
{
    int key = MPI_KEYVAL_INVALID;
    return PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_self_freed, &key, NULL) ==
               MPI_SUCCESS &&
           PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL) == MPI_SUCCESS;
}

void lifecycle_started(void)
{
    int is_running = 0;
    PMPI_Initialized(&is_running);
    if (!is_running) {
        notice("MPI calls are not traced: MPI_Init did not start the MPI that papitrace was built "
               "for. A serial stand-in for MPI does that");
        return;
    }
    int saved_errno = errno;
    int level = MPI_THREAD_SINGLE;
    PMPI_Query_thread(&level);
    crew = mpi_crew_create();
    mpi.rank = (int)crew.rank;
    mpi.size = (int)crew.size;
    mpi.threaded = level == MPI_THREAD_MULTIPLE;

    if (chain_tool)
        remark("MPI calls also pass through %.600s, and their times include its work", chain_tool);
    if (adapter_join_crew(&crew)) {
        comms_start();
        mpi.folds_polls = setting_number(SETTING_POLLS) == POLLS_KEYWORD_FOLD;
        ends_by_callback = arrange_callback();
        mpi.traced = true;
    } else {
        mpi_crew_destroy();
    }
    errno = saved_errno;
}

void lifecycle_finalizing(struct call *call)
{
    innermost_call = call->outer;
    if (!ends_by_callback)
        end_tracing();
}
