#ifndef PAPITRACE_RECORD_ORPHANS_H
#define PAPITRACE_RECORD_ORPHANS_H

/* Writes the archives of the children under `folder` that have died without writing their own.
 * Worker pools end their processes with _exit or a signal, so for them that is the usual way. */
void orphans_finish(const char *folder);

#endif
