/* An entry of a log, of a file of samples or of a profile: its length and checksum, then its
 * content. */
#ifndef PAPITRACE_JOURNAL_ENTRY_H
#define PAPITRACE_JOURNAL_ENTRY_H

#include "base/hash.h"
#include "journal/format.h"

#include <string.h>

static inline uint32_t entry_checksum(const uint8_t *entry, uint32_t length)
{
    return (uint32_t)hash_bytes(entry + sizeof(struct entry_header), length);
}

/* Fills in the header, which `size` includes. */
static inline void entry_seal(uint8_t *entry, size_t size)
{
    struct entry_header header = {.length = (uint32_t)(size - sizeof header)};
    header.checksum = entry_checksum(entry, header.length);
    memcpy(entry, &header, sizeof header);
}

#endif
