/* What happens when the program exits. */
#include "base/guard.h"
#include "base/stacks.h"
#include "record/finish.h"
#include "record/orphans.h"
#include "record/session.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void report_missing_finalize(int status, void *unused)
{
    (void)status, (void)unused;
    if (session.in_team)
        finish_point_to_recovery("the program ended without calling MPI_Finalize");
}

static void finish_at_exit(void *unused)
{
    (void)unused;
    bool adopts = session.adopts_children_in == getpid() && !guard_active();
    if (!adopts && (session.state == SESSION_UNSTARTED || session.pid != getpid()))
        return;
    session.is_exiting = true;
    if (session.in_team) {
        /* Another library's destructor may still call it. This runs after the last of them. */
        if (on_exit(report_missing_finalize, NULL) != 0)
            report_missing_finalize(0, NULL);
        return;
    }
    finish_note_interrupted_writing();
    finish_alone();
    if (adopts && !session.finishes_later)
        orphans_finish(session.output.own);
    if (adopts && !session.finishes_later && session.claimed[0] &&
        strcmp(session.claimed, session.output.own) != 0)
        orphans_finish(session.claimed);
}

/* A library's destructor runs after the program's atexit handlers and static destructors, so the
 * regions in those are recorded too. The priority keeps that order in a static link. */
__attribute__((destructor(101))) static void at_exit(void)
{
    if (session.state != SESSION_UNSTARTED || session.adopts_children_in)
        stack_call_on_own(finish_at_exit, NULL);
    session.is_past_exit = true;
}
