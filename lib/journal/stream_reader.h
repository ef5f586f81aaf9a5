/* Reads one thread's stream block by block, and each block record by record. It steps over
 * damage and counts it, so a block that it gives is whole. */
#ifndef PAPITRACE_JOURNAL_STREAM_READER_H
#define PAPITRACE_JOURNAL_STREAM_READER_H

#include "journal/records.h"
#include "journal/snapshot.h"

#include <string.h>

struct stream_reader {
    const struct thread_snapshot *thread;
    int fd;
    uint64_t position;
    bool finished;
    struct buffer storage;
    uint64_t lost_bytes; /* damaged or missing */
    int read_error;      /* an errno, if some of them may only have been unreadable */
    bool failed;         /* for want of memory or descriptors; the stream itself may be whole */
};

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

void stream_reader_open(struct stream_reader *reader, const char *directory,
                        const struct thread_snapshot *thread);
bool stream_reader_next(struct stream_reader *reader, struct block *block);
void stream_reader_close(struct stream_reader *reader);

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
