/* The sums of a process's samples, which doc/journal.md specifies. They are written whole, now and
 * then, to two files in turn, so a death in the middle of a write leaves the sums before. */
#ifndef PAPITRACE_JOURNAL_SAMPLES_H
#define PAPITRACE_JOURNAL_SAMPLES_H

#include "base/buffer.h"

/* Must come before the journal moves, which would miss a file that is created meanwhile. */
void journal_samples_create(void);

/* Empties the buffer, for the sums to be appended. */
void journal_samples_begin(struct buffer *sums);

/* Only one thread at a time may write, and without the journal's lock. A failure draws a notice. */
void journal_samples_write(struct buffer *sums);

/* Only journal.c calls these, and not during a write. */
void journal_samples_open(const char *directory);
void journal_samples_close(void);

/* Gives the newest whole sums, which point into `content`; none if there are no such files. Sets
 * `damaged` if none of them is whole. Returns 0 or an errno. */
int journal_samples_read(const char *directory, struct buffer *content, struct cursor *sums,
                         bool *damaged);

#endif
