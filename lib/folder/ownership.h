/* Tells our directories from a user's that have the same names, so that only ours are deleted. */
#ifndef PAPITRACE_FOLDER_OWNERSHIP_H
#define PAPITRACE_FOLDER_OWNERSHIP_H

#include <stdbool.h>

/* Whether the directory is one process's journal, however damaged. */
bool ownership_is_journal(const char *directory);

/* The same, but a directory that cannot be listed gets the benefit of the doubt. */
bool ownership_may_be_journal(const char *directory);

/* Whether a directory of journals is a run's: it holds a journal, or nothing of anyone else's. */
bool ownership_has_run(const char *journals);

/* Deletes what is ours in it. False if it also holds something of someone else's. */
bool ownership_remove_journals(const char *journals);

/* Deletes what is ours in it, apart from the journals. */
void ownership_remove_leftovers(const char *journals);

/* Clears what a death, or a file that was still open, has left of a folder's discarded journals. */
void ownership_sweep(const char *folder);

#endif
