/* One process's share in leaving out the messages and collectives that lack a partner. It counts
 * the exchanges of each channel and claims them, and then turns the verdicts into edits. Its memory
 * grows with the channels and with what is left out, not with the messages. */
#ifndef PAPITRACE_PAIRING_CHANNELS_H
#define PAPITRACE_PAIRING_CHANNELS_H

#include "pairing/claims.h"

struct channels {
    uint32_t rank;
    size_t limit;     /* for each part; the exchanges of further channels are left out */
    size_t counts[2]; /* by part */
    struct buffer list;
    struct map positions;
    struct sequences totals; /* of all its threads; needed only if there is a gap */
};

struct channels channels_of(uint32_t rank, uint32_t process_count);

/* These follow the log's gap, and return false if memory ran out or the journal was unreadable. */
bool channels_claim(struct channels *channels, const struct process_log *log,
                    struct claims *claims);
bool channels_edit(struct channels *channels, struct process_log *log, const struct claims *claims);

void channels_release(struct channels *channels);

#endif
