/* Builds an archive from a journal that is made of the input, which must succeed unless that
 * has a checkpoint that makes no sense.
 *
 * The input is a row of pieces, each a kind byte, a length byte and that many bytes. Checksums are
 * added here, since a fuzzer could not get past them; raw pieces still test the damage paths. */
#include "base/files.h"
#include "base/hash.h"
#include "folder/folder.h"
#include "job/notice.h"
#include "job/settings.h"
#include "journal/format.h"
#include "otf2/archive.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum piece {
    LOG_ENTRY,
    STREAM_BLOCK,
    WINDOW_RECORDS,
    RAW_LOG,
    RAW_STREAM,
    CHECKPOINT, /* all such pieces make up one, and the stream so far becomes the head */
    PIECE_KINDS
};

static void save(const char *directory, const char *name, struct buffer *content)
{
    char path[PATH_MAX];
    path_format(path, "%s/%s", directory, name);
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (fd < 0 || !file_write_at(fd, content->data, content->size, 0))
        abort();
    close(fd);
    buffer_release(content);
}

static void add_entry(struct buffer *log, const void *fields, size_t size)
{
    struct entry_header header = {(uint32_t)size, (uint32_t)hash_bytes(fields, size)};
    buffer_append(log, &header, sizeof header);
    buffer_append(log, fields, size);
}

static void add_ring(struct buffer *log, struct buffer *stream, uint64_t head_end,
                     const struct buffer *checkpoint)
{
    uint64_t size = stream->size - head_end + 1;
    const uint64_t numbers[] = {ENTRY_RING, 0, head_end, 2, head_end, size, stream->size, 1 << 20};
    struct buffer fields = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buffer_put_number(&fields, numbers[i]);
    add_entry(log, fields.data, fields.size);
    buffer_release(&fields);
    struct block_header header = {CHECKPOINT_MAGIC, (uint32_t)checkpoint->size, head_end,
                                  hash_bytes(checkpoint->data, checkpoint->size)};
    buffer_append(stream, &header, sizeof header);
    buffer_append(stream, checkpoint->data, checkpoint->size);
}

/* True if it has a checkpoint. */
static bool write_journal(const char *directory, const uint8_t *data, size_t size)
{
    struct buffer log = {0};
    struct buffer stream = {0};
    struct buffer window = {0};
    buffer_append(&log, &(struct log_header){LOG_MAGIC, 1, ~1U}, sizeof(struct log_header));
    buffer_extend(&window, WINDOW_DATA_OFFSET + sizeof(struct block_header));
    struct buffer checkpoint = {0};
    uint64_t head_end = 0;
    struct buffer *const targets[PIECE_KINDS] = {&log, &stream, &window,
                                                 &log, &stream, &checkpoint};

    for (size_t at = 0, length; at + 2 <= size; at += 2 + length) {
        enum piece piece = data[at] % PIECE_KINDS;
        length = MIN_OF((size_t)data[at + 1], size - at - 2);
        uint64_t checksum = hash_bytes(data + at + 2, length);
        struct entry_header entry = {(uint32_t)length, (uint32_t)checksum};
        struct block_header block = {BLOCK_MAGIC, (uint32_t)length, stream.size, checksum};
        if (piece == LOG_ENTRY)
            buffer_append(&log, &entry, sizeof entry);
        if (piece == STREAM_BLOCK)
            buffer_append(&stream, &block, sizeof block);
        if (piece == CHECKPOINT)
            head_end = stream.size;
        buffer_append(targets[piece], data + at + 2, length);
    }
    struct window_header *header = BUFFER_ITEMS(&window, struct window_header);
    header->magic = WINDOW_MAGIC;
    header->data_offset = WINDOW_DATA_OFFSET;
    header->spilled = stream.size;
    header->committed = stream.size + window.size - WINDOW_DATA_OFFSET;
    bool has_checkpoint = checkpoint.size > 0;
    if (has_checkpoint)
        add_ring(&log, &stream, head_end, &checkpoint);
    buffer_release(&checkpoint);
    save(directory, LOG_FILE, &log);
    save(directory, STREAM_PREFIX "0", &stream);
    save(directory, WINDOW_PREFIX "0", &window);
    return has_checkpoint;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char folder[] = "fuzz-XXXXXX";
    char journal[PATH_MAX];
    if (!mkdtemp(folder) || !folder_name_journal(journal, folder, 0) ||
        !directory_create_with_parents(journal))
        abort();
    bool may_fail = write_journal(journal, data, size);

    notices_reset(true);
    settings_load_values();
    struct archive_job job = {.crew = &crew_of_one,
                              .folder = folder,
                              .process_count = 1,
                              .sources = &(struct archive_source){.journal = journal},
                              .source_count = 1,
                              .options = archive_options_from_settings()};
    job.options.keeps_only_matched = size % 2;
    if (!archive_build(&job) && !may_fail)
        abort();
    directory_remove_tree(folder);
    return 0;
}
