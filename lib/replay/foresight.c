#include "replay/foresight.h"

#include "journal/stream_reader.h"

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
                       const struct record *record, uint64_t end)
{
    if (record->kind == RECORD_DISCARD)
        add_discard(foresight, (struct stretch){record->discard.from, end});
    else if (record->collective.begin > 0 && record->collective.begin < end &&
             process_log_defines(log, ENTRY_COMM, record->collective.comm))
        buffer_append(&foresight->collectives, &(struct stretch){record->collective.begin, end},
                      sizeof(struct stretch));
}

bool foresight_take(struct foresight *foresight, const struct process_log *log,
                    const struct thread_snapshot *thread, int *read_error)
{
    if (!(thread->flags & (THREAD_DISCARDS | THREAD_NESTS_IN_COLLECTIVES)))
        return true;
    struct stream_reader reader;
    struct block block;
    struct raw_record raw;
    struct record record;
    stream_reader_open(&reader, log->directory, thread);
    while (stream_reader_next(&reader, &block))
        while (block_next_record(&block, &raw))
            if ((raw.kind == RECORD_DISCARD || raw.kind == RECORD_COLLECTIVE) &&
                record_decode(&record, raw.kind, raw.fields))
                add_record(foresight, log, &record, block_offset(&block));
    *read_error = reader.read_error;
    stream_reader_close(&reader);
    return !reader.failed && !foresight->discards.failed && !foresight->collectives.failed;
}

void foresight_release(struct foresight *foresight)
{
    buffer_release(&foresight->discards);
    buffer_release(&foresight->collectives);
}
