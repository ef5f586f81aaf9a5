#include "journal/stream.h"

#include "host/guard.h"
#include "journal/log.h"

static void start_block(struct stream *stream, uint64_t offset)
{
    stream->cursor = window_block(&stream->window) + sizeof(struct block_header);
    stream->cursor_to_offset = offset - (uintptr_t)window_block(&stream->window);
    stream->last_tick = 0;
}

bool stream_open(struct stream *stream, uint32_t thread, unsigned expansion)
{
    GUARD(LOCK_JOURNAL);
    *stream = (struct stream){.thread = thread};
    if (!window_acquire(&stream->window, thread))
        return false;
    sink_open(&stream->sink, thread, expansion);
    stream_end_pause(stream);
    start_block(stream, 0);
    return true;
}

static bool hand_over_block(struct stream *stream)
{
    return sink_take(&stream->sink, &stream->window,
                     (size_t)(stream->cursor - window_block(&stream->window)));
}

bool stream_spill(struct stream *stream)
{
    if (!hand_over_block(stream))
        return false;
    start_block(stream, stream_offset(stream));
    return true;
}

static void release_window(struct stream *stream, bool is_spilled)
{
    GUARD(LOCK_JOURNAL);
    if (is_spilled && window_is_current(&stream->window))
        JOURNAL_LOG(ENTRY_THREAD_END, log_number(stream->thread),
                    log_number(stream_offset(stream)));
    TEST_POINT("stream ended");
    window_release(&stream->window, is_spilled);
}

void stream_close(struct stream *stream, bool spills)
{
    if (!stream_is_open(stream))
        return;
    release_window(stream, spills && hand_over_block(stream));
    sink_close(&stream->sink);
    *stream = (struct stream){0};
}

void stream_set_idle(struct stream *stream, bool is_idle)
{
    journal_file_close(&stream->sink.file);
    GUARD(LOCK_JOURNAL);
    window_set_idle(&stream->window, is_idle);
}

void stream_set_flag(struct stream *stream, enum thread_flag flag)
{
    if (stream->flags & flag)
        return;
    stream->flags |= flag;
    JOURNAL_LOG(ENTRY_THREAD_FLAGS, log_number(stream->thread), log_number(stream->flags));
}
