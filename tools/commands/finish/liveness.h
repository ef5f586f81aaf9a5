/* Tells whether the processes that wrote some journals are still running. */
#ifndef PAPITRACE_TOOLS_COMMANDS_FINISH_LIVENESS_H
#define PAPITRACE_TOOLS_COMMANDS_FINISH_LIVENESS_H

#include "commands/finish/runs.h"

/* As far as locks and this host's processes tell. */
bool journal_is_running(const struct found_journal *journal);

/* The same, but in a run that is alive the processes of other hosts are taken to be so too. */
bool journal_may_be_running(const struct found_journal *journal, bool run_is_alive);

/* Whether a journal has moved or gone since the run was found. */
bool run_has_changed(const struct run *run);

/* A journal whose process is still running, or NULL. This may watch for longer than the job takes
 * between two signs of life. */
const struct found_journal *run_live_journal(const struct run *run);

/* The same without waiting, which takes a job on another host for alive shortly after its death. */
bool run_seems_alive(const struct run *run);

#endif
