/* Takes a session to its archive: alone, or together with the other ranks of an MPI job. */
#ifndef PAPITRACE_RECORD_FINISH_H
#define PAPITRACE_RECORD_FINISH_H

#include "base/team.h"

/* Stops recording and, unless the process is in a team, writes the archive. */
int finish_alone(void);

/* Collective. The team agrees on one folder, and each member moves its journal there. False, on
 * every member, if the team will write no trace. */
bool finish_join_team(const struct team *team);

/* Collective. Stops recording and writes the team's archive. */
void finish_with_team(const struct team *team);

/* True from the end of recording until the archive is written. Needs the library lock. */
bool finish_is_pending(void);

/* For a process in a team that is about to end without it. */
void finish_point_to_recovery(const char *cause);

/* For an exit from a signal handler, which may have cut this thread's writing short. */
void finish_note_interrupted_writing(void);

#endif
