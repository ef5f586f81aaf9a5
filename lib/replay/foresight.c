#include "replay/foresight.h"

#include "journal/stream_reader.h"
#include "replay/checkpoint.h"

/* Removes the stretches that reach `from`, and returns where the first of them began, or `from`. */
static uint64_t drop_from(struct buffer *stretches, uint64_t from)
{
    const struct stretch *earlier = BUFFER_ITEMS(stretches, struct stretch);
    size_t count = BUFFER_COUNT(stretches, struct stretch);
    while (count > 0 && earlier[count - 1].to >= from) {
        count--;
        from = MIN_OF(from, earlier[count].from);
    }
    stretches->size = count * sizeof *earlier;
    return from;
}

static void add_discard(struct foresight *foresight, struct stretch discard)
{
    drop_from(&foresight->collectives, discard.from + 1);
    discard.from = drop_from(&foresight->discards, discard.from);
    buffer_append(&foresight->discards, &discard, sizeof discard);
}

static void add_record(struct foresight *foresight, const struct process_log *log,
                       const struct record *record, uint64_t end, uint64_t tick)
{
    if (record->kind == RECORD_DISCARD)
        add_discard(foresight, (struct stretch){record->discard.from, end, tick});
    else if (record->collective.begin > 0 && record->collective.begin < end &&
             process_log_defines(log, ENTRY_COMM, record->collective.comm))
        buffer_append(&foresight->collectives,
                      &(struct stretch){record->collective.begin, end, tick},
                      sizeof(struct stretch));
}

static void scan_part(struct foresight *foresight, const struct process_log *log,
                      struct stream_reader *reader)
{
    struct block block;
    struct raw_record raw;
    struct record record;
    while (stream_reader_next(reader, &block))
        while (block_next_record(&block, &raw))
            if ((raw.kind == RECORD_DISCARD || raw.kind == RECORD_COLLECTIVE) &&
                record_decode(&record, raw.kind, raw.fields))
                add_record(foresight, log, &record, block_offset(&block), block.tick);
}

bool foresight_take(struct foresight *foresight, const struct process_log *log,
                    const struct thread_snapshot *thread, int *read_error)
{
    if (!(thread->flags & (THREAD_DISCARDS | THREAD_NESTS_IN_COLLECTIVES)))
        return true;
    struct stream_reader reader;
    stream_reader_open(&reader, log->directory, thread);
    scan_part(foresight, log, &reader);
    if (stream_reader_cross_gap(&reader)) {
        struct checkpoint_parts recycled = checkpoint_parts_of(thread);
        if (recycled.void_from < thread->ring.head_end)
            add_discard(foresight, (struct stretch){recycled.void_from, thread->ring.head_end, 0});
        scan_part(foresight, log, &reader);
    }
    *read_error = reader.read_error;
    stream_reader_close(&reader);
    return !reader.failed && !foresight->discards.failed && !foresight->collectives.failed;
}

void foresight_release(struct foresight *foresight)
{
    buffer_release(&foresight->discards);
    buffer_release(&foresight->collectives);
}
