#include "adapters/mpi_entry/progress.h"

#include "adapters/mpi_entry/loaded.h"
#include "host/copies.h"
#include "host/guard.h"
#include "job/notice.h"
#include "record/adapter.h"

static atomic_bool has_started, has_session, is_joining_late;

void progress_note_start(void)
{
    has_started = true;
}

void progress_note_session(void)
{
    has_session = true;
}

void progress_note_late_load(void)
{
    is_joining_late = true;
}

bool progress_is_joining_late(void)
{
    return is_joining_late;
}

static void explain_bypass(bool started, const char *tool)
{
    if (tool && tool[0])
        notice("MPI calls were not traced, because %.600s takes them first. Start the program with "
               "papitrace run, or put libpapitrace.so first in LD_PRELOAD; both tools then work",
               tool);
    else if (tool)
        notice("MPI calls were not traced, because the program has MPI wrappers of its own, which "
               "call PMPI. Link it without them");
    else
        notice("MPI calls were not traced, because %s",
               started ? "MPI started without passing through papitrace. Put -lpapitrace ahead of "
                         "MPI's libraries: mpicc app.c -lpapitrace"
                       : "the program used only MPI sessions. Tracing needs MPI_Init, and "
                         "communicators that come from MPI_COMM_WORLD");
}

static void report_bypassed_wrappers(bool is_exiting)
{
    if (!is_exiting || has_started || guard_active() || adapter_is_in_forked_child())
        return;
    bool started = loaded_mpi_says("PMPI_Initialized");
    if ((started || has_session) && !copy_in_program() && adapter_speaks_for_job()) {
        explain_bypass(started, started ? loaded_tool_ahead() : NULL);
        adapter_release_notices();
    }
}

__attribute__((constructor(101))) static void register_adapter(void)
{
    static struct adapter adapter = {.on_finish = report_bypassed_wrappers};
    adapter_register(&adapter);
}
