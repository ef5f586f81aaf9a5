/* Takes a session to its archive: alone, or together with the other ranks of an MPI job. No lock
 * is held while it waits or writes, and where it cannot write, the journals stay for papitrace
 * finish. */
#ifndef PAPITRACE_RECORD_FINISH_H
#define PAPITRACE_RECORD_FINISH_H

#include "job/crew.h"

/* Stops recording and, unless the process is in a crew, writes the archive. Returns a public code.
 */
int finish_alone(void);

/* Collective. The crew agrees on one folder, and each member moves its journal there. False, on
 * every member, if the crew will write no trace. */
bool finish_join_crew(const struct crew *crew);

/* Collective. Stops recording and writes the crew's archive. */
void finish_with_crew(const struct crew *crew);

/* For a process in a crew that is about to end without it. */
void finish_point_to_recovery(const char *cause);

#endif
