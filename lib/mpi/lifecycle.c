#include "mpi/lifecycle.h"

#include "base/notice.h"
#include "base/settings.h"
#include "mpi/chain.h"
#include "mpi/comms.h"
#include "mpi/linkage.h"
#include "mpi/mpi_team.h"
#include "record/clock_sync.h"
#include "record/finish.h"

#include <errno.h>

static struct team team;
static bool ends_by_callback;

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
    team_all(&team, true); /* the wait for the last rank belongs to MPI_Finalize's region */
    clock_sync(&team);
    finish_with_team(&team);
    groups_end();
    mpi_team_destroy();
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
    team = mpi_team_create();
    mpi.rank = (int)team.rank;
    mpi.size = (int)team.size;
    mpi.threaded = level == MPI_THREAD_MULTIPLE;

    if (chain_tool)
        remark("MPI calls also pass through %.600s, and their times include its work", chain_tool);
    if (finish_join_team(&team)) {
        clock_sync(&team);
        comms_start();
        mpi.folds_polls = setting_number(SETTING_POLLS) == POLLS_KEYWORD_FOLD;
        ends_by_callback = arrange_callback();
        mpi.traced = true;
    } else {
        mpi_team_destroy();
    }
    errno = saved_errno;
}

bool lifecycle_join_late(enum call_id id)
{
    if (id != CALL_MPI_Abort && atomic_load(&mpi.joins_late) &&
        atomic_exchange(&mpi.joins_late, false))
        lifecycle_started();
    return mpi.traced;
}

void lifecycle_finalizing(struct call *call)
{
    innermost_call = call->outer;
    if (!ends_by_callback)
        end_tracing();
}
