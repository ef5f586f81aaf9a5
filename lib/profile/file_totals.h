/* A thread's calls on files, by handle, action and size class. Nothing here uses malloc. */
#ifndef PAPITRACE_PROFILE_FILE_TOTALS_H
#define PAPITRACE_PROFILE_FILE_TOTALS_H

#include "journal/records.h"
#include "profile/ledger.h"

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

struct file_totals {
    struct buffer keys; /* of struct file_key, by account */
    struct map accounts;
    struct ledger ledger;
};

struct file_totals file_totals_empty(void);

/* Takes a record of FAMILY_IO, and how long the call around it has lasted so far. Like the function
 * that restores, it returns false when memory has run out. */
bool file_totals_note(struct file_totals *totals, size_t layer, const struct record *record,
                      uint64_t ticks);

void file_totals_save(const struct file_totals *totals, size_t top_layer, struct buffer *out);
bool file_totals_restore(struct file_totals *totals, size_t top_layer, struct cursor *in);
void file_totals_release(struct file_totals *totals);

#endif
