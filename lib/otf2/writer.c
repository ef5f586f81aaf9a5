#include "otf2/writer.h"

#include "base/files.h"
#include "base/text.h"
#include "otf2/crew_callbacks.h"

#include <stdlib.h>
#include <string.h>

void writer_fail(struct writer *writer, const char *error)
{
    if (!writer->failed)
        text_format(writer->error, sizeof writer->error, "%s", error);
    writer->failed = true;
    file_note_failed_write();
}

void writer_check(struct writer *writer, OTF2_ErrorCode result)
{
    if (result != OTF2_SUCCESS)
        writer_fail(writer, OTF2_Error_GetDescription(result));
}

static OTF2_ErrorCode on_error(void *writer, const char *file, uint64_t line, const char *function,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (code != OTF2_WARNING && code != OTF2_DEPRECATED)
        writer_check(writer, code);
    return code;
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)data, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

/* Each buffer gets a single chunk. Refusing a second makes libotf2 flush the first and ask again,
 * so the chunk stays in cache and memory stays constant. */
struct chunk {
    bool in_use;
    max_align_t memory[];
};

static void *lend_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location,
                        void **per_buffer, uint64_t size)
{
    (void)data, (void)type, (void)location;
    struct chunk *chunk = *per_buffer;
    if (chunk && chunk->in_use)
        return NULL;
    if (!chunk)
        *per_buffer = chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        return NULL;
    chunk->in_use = true;
    return chunk->memory;
}

static void take_chunk_back(void *data, OTF2_FileType type, OTF2_LocationRef location,
                            void **per_buffer, bool final)
{
    (void)data, (void)type, (void)location;
    struct chunk *chunk = *per_buffer;
    if (chunk)
        chunk->in_use = false;
    if (final) {
        free(chunk);
        *per_buffer = NULL;
    }
}

bool writer_open(struct writer *writer, const struct crew *crew, const char *directory,
                 const char *name, uint64_t event_chunk_size)
{
    static const OTF2_FlushCallbacks flush_callbacks = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory_callbacks = {lend_chunk, take_chunk_back};

    *writer = (struct writer){0};
    writer->earlier_error_callback = OTF2_Error_RegisterCallback(on_error, writer);
    writer->archive =
        OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, event_chunk_size,
                          OTF2_UNDEFINED_UINT64, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (writer->archive) {
        writer_check(writer,
                     OTF2_Archive_SetFlushCallbacks(writer->archive, &flush_callbacks, NULL));
        writer_check(writer,
                     OTF2_Archive_SetMemoryCallbacks(writer->archive, &memory_callbacks, NULL));
    } else {
        writer_fail(writer, "libotf2 could not start");
    }
    if (!crew_all(crew, !writer->failed))
        return false;
    writer_check(writer, OTF2_Archive_SetCollectiveCallbacks(writer->archive, &crew_callbacks,
                                                             (void *)crew, NULL, NULL));
    return crew_all(crew, !writer->failed);
}

/* After a failed flush libotf2 has freed a buffer that closing would use, so the archive leaks. */
void writer_close(struct writer *writer)
{
    if (writer->archive && !writer->failed)
        writer_check(writer, OTF2_Archive_Close(writer->archive));
    writer->archive = NULL;
    OTF2_Error_RegisterCallback(writer->earlier_error_callback, NULL);
}
