/* A thread's calls on files, by handle, action and size class. Nothing here uses malloc. */
#ifndef PAPITRACE_PROFILE_FILE_TOTALS_H
#define PAPITRACE_PROFILE_FILE_TOTALS_H

#include "journal/records.h"
#include "profile/keyed_ledger.h"

enum {
    FILE_KEYS_MAX = 1 << 16 /* later ones count for OTHER_FILES */
};

struct file_key {
    uint32_t handle;
    uint16_t action, size_class;
};

enum file_column {
    FILE_CALLS,
    FILE_BYTES,
    FILE_TICKS,
    FILE_COLUMNS
};

struct keyed_ledger file_totals_empty(void);

/* Takes a record of FAMILY_IO, and how long the call around it has lasted so far. False when memory
 * has run out. */
bool file_totals_note(struct keyed_ledger *totals, size_t layer, const struct record *record,
                      uint64_t ticks);

#endif
