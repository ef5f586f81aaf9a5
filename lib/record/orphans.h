/* Writes the archives of children that have died without writing their own. Worker pools end
 * their processes with _exit or a signal, so for them that is the usual way. Living children are
 * left alone. */
#ifndef PAPITRACE_RECORD_ORPHANS_H
#define PAPITRACE_RECORD_ORPHANS_H

#include <stdbool.h>

/* Looks under `folder`. Unless `may_write`, it only tells the user how to write them. */
void orphans_finish(const char *folder, bool may_write);

#endif
