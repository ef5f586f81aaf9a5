#ifndef PAPITRACE_ARCHIVE_REPLAY_H
#define PAPITRACE_ARCHIVE_REPLAY_H

#include "archive/process.h"

#include <otf2/otf2.h>

/* Writes one thread's stream as OTF2 events, properly nested whatever was lost, and fills in the
 * location's times and losses. False if the writer failed, or memory ran out. */
bool replay_thread(struct process *process, const struct thread_snapshot *thread,
                   OTF2_EvtWriter *writer, struct location_row *location);

#endif
