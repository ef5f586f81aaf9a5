#include "adapters/mpi/lifecycle.h"

#include "adapters/mpi/chain.h"
#include "adapters/mpi/comms.h"
#include "adapters/mpi/mpi_crew.h"
#include "adapters/mpi_entry/loaded.h"
#include "adapters/mpi_entry/progress.h"
#include "base/text.h"
#include "folder/marks.h"
#include "job/notice.h"
#include "job/settings.h"

#include <errno.h>

static struct crew crew;
static bool ends_by_callback;

__attribute__((constructor)) static void prepare_late_start(void)
{
    if (progress_is_joining_late())
        mpi.late_start = lifecycle_started;
}

#ifdef HAVE_MPI_4
#pragma weak PMPI_Session_init
EXPORTED int MPI_Session_init(MPI_Info info, MPI_Errhandler handler, MPI_Session *made)
{
    progress_note_session();
    return PMPI_Session_init(info, handler, made);
}
#endif

bool lifecycle_begin(struct call *call, enum call_id id, enum language language)
{
    if (mpi.size > 0 || call_is_nested(call))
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

static void log_version(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    char words[128] = "";
    int length = 0;
    PMPI_Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *rest = version, *next; (next = strsep(&rest, " \t"));)
        if (next[0] && strcmp(next, "Version:") != 0)
            text_format(words + strlen(words), sizeof words - strlen(words), "%s%s",
                        words[0] ? " " : "", next);
    JOURNAL_LOG(ENTRY_FACT, log_number(0), log_text(FACT_MPI), log_text(words));
}

void lifecycle_started(void)
{
    int is_running = 0;
    progress_note_start();
    PMPI_Initialized(&is_running);
    if (!is_running) {
        notice("MPI calls are not traced: MPI_Init did not start the program's MPI. A serial "
               "stand-in for MPI does that");
        return;
    }
    if (loaded_vote(true).first_without >= 0)
        return;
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
        log_version();
        comms_start();
        mpi.folds_polls = setting_number(SETTING_POLLS) == POLLS_KEYWORD_FOLD;
        spin_pause_ticks = POLLING_PAUSE_US * adapter_ticks_per_microsecond();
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
