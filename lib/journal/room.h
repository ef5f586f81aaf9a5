/* Decides how large the journal may grow. Its budget is spent while there is still room for the
 * archive and for the program's own output, and streams then recycle their blocks. Recording stops
 * only if the journal cannot be written. Every function needs the journal's lock. */
#ifndef PAPITRACE_JOURNAL_ROOM_H
#define PAPITRACE_JOURNAL_ROOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct budget {
    uint64_t bytes;

    /* Then the gap needs no notice. And the output matters more than the timeline's length, so
     * records that OTF2 will make unusually large count for more. */
    bool is_for_profile;
};

void room_start(const char *journal, struct budget budget, uint64_t free_bytes);

/* This many processes fill the same file system, presumably at the same rate. */
void room_share_among(uint32_t processes);

/* Gives the size for a new window's file, and counts it. That is smaller under tight limits. */
size_t room_take_window(void);

/* Counts bytes that are written whatever the limits say. */
void room_charge(uint64_t bytes);

/* Asks for `bytes` more in a stream that would then hold `stream_size`, and which OTF2 will make
 * up to `expansion` times larger. After one refusal the budget is spent for all streams. */
bool room_take(uint64_t bytes, uint64_t stream_size, unsigned expansion);

bool room_is_half_spent(void);
bool room_is_spent(void);

/* Tells the user which limit has made a stream recycle its blocks. */
void room_explain_gap(void);

/* Stops recording because the journal could not be written. */
void room_fail(const char *action, int error);
bool room_has_failed(void);

uint64_t room_in_streams(void);

#endif
