#include "archive/foresight.h"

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

static void add_collective(struct foresight *foresight, const struct process *process,
                           struct cursor fields, uint64_t end)
{
    bool is_known = id_mapping_get(&process->ids, DEF_COMM, cursor_number(&fields)) != NO_ID;
    for (int skipped = 0; skipped < 4; skipped++)
        cursor_number(&fields);
    struct stretch collective = {cursor_number(&fields), end};
    if (is_known && !fields.failed && collective.from < end)
        buffer_append(&foresight->collectives, &collective, sizeof collective);
}

bool foresight_take(struct foresight *foresight, struct process *process,
                    const struct thread_snapshot *thread)
{
    if (!(thread->flags & (THREAD_DISCARDS | THREAD_NESTS_IN_COLLECTIVES)))
        return true;
    struct stream_reader reader;
    struct block block;
    struct record record;
    stream_reader_open(&reader, process->directory, thread);
    while (stream_reader_next(&reader, &block)) {
        while (block_next_record(&block, &record)) {
            if (record.kind == RECORD_DISCARD)
                add_discard(foresight,
                            (struct stretch){cursor_number(&record.fields), block_offset(&block)});
            else if (record.kind == RECORD_COLLECTIVE)
                add_collective(foresight, process, record.fields, block_offset(&block));
        }
    }
    process_note_read_error(process, reader.read_error);
    stream_reader_close(&reader);
    return !reader.failed && !foresight->discards.failed && !foresight->collectives.failed;
}

void foresight_release(struct foresight *foresight)
{
    buffer_release(&foresight->discards);
    buffer_release(&foresight->collectives);
}
