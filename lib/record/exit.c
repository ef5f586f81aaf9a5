/* Writes the trace when the program exits. */
#include "host/handlers.h"
#include "host/stacks.h"
#include "record/finish.h"
#include "record/orphans.h"
#include "record/registry.h"
#include "record/session.h"

#include <stdlib.h>

static void report_if_in_crew(void *unused)
{
    (void)unused;
    struct session_summary session;
    session_summarize(&session);
    if (session.is_in_crew)
        finish_point_to_recovery("the program ended without calling MPI_Finalize");
}

static void report_missing_finalize(int status, void *unused)
{
    (void)status;
    stack_call_on_own(report_if_in_crew, unused);
}

static void finish_children(void)
{
    struct session_summary session;
    session_summarize(&session);
    const struct destination *destination = &session.destination;
    if (!session.adopts_children || destination->finishes_later || guard_active())
        return;
    bool may_write = !handler_may_be_running();
    orphans_finish(destination->output.own, may_write);
    if (destination->claimed[0] && strcmp(destination->claimed, destination->output.own) != 0)
        orphans_finish(destination->claimed, may_write);
}

static void finish_at_exit(void *unused)
{
    struct session_summary session;
    session_summarize(&session);
    if (session.is_in_crew) {
        /* Another library's destructor may still call MPI_Finalize. on_exit runs after them all. */
        if (on_exit(report_missing_finalize, unused) != 0)
            report_if_in_crew(unused);
        return;
    }
    if (session.is_writing && guard_active())
        destination_point_to_finish("the program ended while its trace was being written",
                                    session.destination.claimed);
    finish_alone();
    finish_children();
}

/* A library's destructor runs after the program's atexit handlers and static destructors, so the
 * regions in those are recorded too. The priority keeps that order in a static link. */
__attribute__((destructor(101))) static void at_exit(void)
{
    NOTIFY_ADAPTERS(on_finish, true);
    if (session_begin_exit())
        stack_call_on_own(finish_at_exit, NULL);
    session_end_exit();
}
