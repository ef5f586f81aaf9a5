/* One block of a stream, and the way through its records. */
#ifndef PAPITRACE_JOURNAL_BLOCK_H
#define PAPITRACE_JOURNAL_BLOCK_H

#include "journal/records.h"

#include <string.h>

struct block {
    struct cursor records;
    uint64_t end_offset;
    uint64_t tick;
    bool follows_loss;
};

/* Only an Enter or Leave is decoded here, since most records are. record_decode does the others. */
struct raw_record {
    enum record_kind kind;
    uint32_t region; /* of an Enter or a Leave */
    struct cursor fields;
};

/* The stream offset of the block's next record. */
static inline uint64_t block_offset(const struct block *block)
{
    return block->end_offset - cursor_left(&block->records);
}

/* Advances the block's tick to the record's. False at the end, or with bytes left if damaged. */
static ALWAYS_INLINE bool block_next_record(struct block *block, struct raw_record *record)
{
    uint32_t word;
    size_t left = cursor_left(&block->records);
    const uint8_t *start = block->records.next;
    if (unlikely(left < sizeof word))
        return false;
    memcpy(&word, start, sizeof word);
    if (word & SHORT_RECORD) {
        record->kind = word & SHORT_RECORD_LEAVES ? RECORD_LEAVE : RECORD_ENTER;
        record->region = (word >> SHORT_REGION_SHIFT) & ((1U << SHORT_REGION_BITS) - 1);
        record->fields = (struct cursor){start, start, false};
        block->tick += word >> SHORT_DELTA_SHIFT;
        block->records.next += sizeof word;
        return true;
    }

    size_t length = (word >> 8) & UINT16_MAX;
    if (length > left - RECORD_HEADER_SIZE)
        return false;
    record->kind = (enum record_kind)(start[0] >> 1);
    record->fields = cursor_over(start + RECORD_HEADER_SIZE, length);
    uint64_t delta = cursor_number(&record->fields);
    bool has_region = record->kind == RECORD_ENTER || record->kind == RECORD_LEAVE;
    uint64_t region = has_region ? cursor_number(&record->fields) : 0;
    if (record->fields.failed || record->kind == 0 || region > REGION_ID_MAX ||
        (delta | (block->tick + delta)) > INT64_MAX)
        return false;
    record->region = (uint32_t)region;
    block->tick += delta;
    block->records.next = record->fields.end;
    return true;
}

#endif
