/* A thread's messages and bytes, by call, peer and size class. Nothing here uses malloc. */
#ifndef PAPITRACE_PROFILE_TRAFFIC_H
#define PAPITRACE_PROFILE_TRAFFIC_H

#include "journal/records.h"
#include "profile/format.h"
#include "profile/keyed_ledger.h"

#define NO_PEER UINT32_MAX

enum {
    TRAFFIC_KEYS_MAX = 1 << 16 /* later ones lose their peers */
};

struct traffic_key {
    uint32_t region; /* of the call */
    uint32_t comm, peer;
    uint16_t kind, size_class;
};

enum traffic_column {
    TRAFFIC_COUNT,
    TRAFFIC_BYTES,
    TRAFFIC_WIDTH
};

struct traffic_table {
    struct keyed_ledger totals;
    bool has_merged;
};

struct traffic_table traffic_table_empty(void);

/* These return false when memory has run out. The first takes any record. */
bool traffic_note(struct traffic_table *table, size_t layer, uint32_t call,
                  const struct record *record);
bool traffic_note_polls(struct traffic_table *table, size_t layer, uint32_t call, uint64_t count);

void traffic_save(const struct traffic_table *table, size_t top_layer, struct buffer *out);
bool traffic_restore(struct traffic_table *table, size_t top_layer, struct cursor *in);

#endif
