/* Decides how large the journal may grow. Recording stops while there is still room for the
 * archive and for the program's own output. Every function needs the journal's lock. */
#ifndef PAPITRACE_JOURNAL_ROOM_H
#define PAPITRACE_JOURNAL_ROOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void room_start(const char *journal, uint64_t max_size, uint64_t free_bytes);

/* This many processes fill the same file system, presumably at the same rate. */
void room_share_among(uint32_t processes);

/* The size for a window's file: smaller than usual under tight limits. */
size_t room_window_size(void);

/* Counts bytes that are written whatever the limits say. */
void room_charge(uint64_t bytes);

/* Asks for `bytes` more in a stream that would then hold `stream_size`, and which OTF2 will make
 * up to `expansion` times larger. A refusal is final, and has been reported. */
bool room_take(uint64_t bytes, uint64_t stream_size, unsigned expansion);

/* Stops recording because the journal could not be written. */
void room_fail(const char *action, int error);

bool room_is_exhausted(void);

uint64_t room_in_streams(void);

#endif
