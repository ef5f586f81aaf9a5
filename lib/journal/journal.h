/* This process's journal as a whole: its directory, and how full it is.
 *
 * The functions of this folder take its lock themselves. The session alone opens, moves and closes
 * the journal, while other threads may go on writing to their streams and the log. */
#ifndef PAPITRACE_JOURNAL_JOURNAL_H
#define PAPITRACE_JOURNAL_JOURNAL_H

#include "journal/room.h"

/* Starts a journal in an existing, empty directory. Returns 0 or an errno. */
int journal_open(const char *directory, struct budget budget, const char *window_directory);

/* In a forked child, this leaves the parent's files as they are. */
void journal_close(void);
bool journal_is_open(void);

/* The text stays at one address, and changes when the journal is opened or moved. */
const char *journal_directory(void);

/* The journal now shares its file system with this many processes, itself included. */
void journal_share_disk(uint32_t processes);
bool journal_move(const char *directory);

/* The same without renaming across directories, which Lustre does one at a time in the whole file
 * system. What is left of the old directory is renamed to `discarded`, beside it. */
bool journal_move_by_links(const char *directory, const char *discarded);

/* True once the journal takes no more events, which a notice has then said. */
bool journal_has_failed(void);

/* True once it grows no further, unless a new stream is opened. */
bool journal_is_at_budget(void);

/* The bytes that threads have spilled. Windows are left out, as most of one may be empty. */
uint64_t journal_spilled_bytes(void);

/* Makes the journal current before the process ends without closing it. */
void journal_flush(void);

#endif
