/* Keeps the windows off file systems where a shared mapping is slow or can raise SIGBUS.
 *
 * They then live in a local directory, which a batch system wipes when it kills the job. So one
 * helper thread copies them into one file of the journal at an interval, whether or not the
 * program's threads still make progress. Every function needs the journal's lock. */
#ifndef PAPITRACE_JOURNAL_MIRROR_H
#define PAPITRACE_JOURNAL_MIRROR_H

#include <stdbool.h>

/* Decides where a new journal's windows go. `wanted` may be "". */
void mirror_start(const char *journal, const char *wanted, bool journal_suits_windows);

const char *mirror_window_directory(void);

/* The helper runs only while a window is in use, so it never keeps a process alive by itself. */
void mirror_count_window(int change);

/* True if every window has a current copy in the journal, or needs none. */
bool mirror_copy_now(void);

/* Copies the windows one last time and removes the local ones. A forked child just forgets them. */
void mirror_stop(void);

#endif
