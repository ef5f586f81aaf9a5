#include "archive/discards.h"

#include "journal/stream_reader.h"

static void add(struct buffer *discards, struct discard discard)
{
    const struct discard *earlier = BUFFER_ITEMS(discards, struct discard);
    size_t count = BUFFER_COUNT(discards, struct discard);
    while (count > 0 && earlier[count - 1].to >= discard.from) {
        count--;
        discard.from = MIN_OF(discard.from, earlier[count].from);
    }
    discards->size = count * sizeof discard;
    buffer_append(discards, &discard, sizeof discard);
}

bool discards_find(struct buffer *discards, struct process *process,
                   const struct thread_snapshot *thread)
{
    struct stream_reader reader;
    struct block block;
    struct record record;
    stream_reader_open(&reader, process->directory, thread);
    while (stream_reader_next(&reader, &block))
        while (block_next_record(&block, &record))
            if (record.kind == RECORD_DISCARD)
                add(discards,
                    (struct discard){cursor_number(&record.fields), block_offset(&block)});
    process_note_read_error(process, reader.read_error);
    stream_reader_close(&reader);
    return !reader.failed && !discards->failed;
}
