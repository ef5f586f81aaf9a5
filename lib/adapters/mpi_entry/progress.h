/* How far the tracing of MPI has come in this process. If MPI ran and none of it was traced or
 * explained, the user is told why at exit. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_PROGRESS_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_PROGRESS_H

#include <stdbool.h>

/* MPI's start has passed through papitrace, or a notice has said why it will not. */
void progress_note_start(void);
void progress_note_session(void);

/* MPI was running before papitrace was loaded, so tracing has to start at its next call. */
void progress_note_late_load(void);
bool progress_is_joining_late(void);

#endif
