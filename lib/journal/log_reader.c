#include "journal/log_reader.h"

#include "base/files.h"
#include "journal/entry.h"

#include <string.h>

/* Bounds the work of searching damaged bytes, where any four may pose as a length. */
enum {
    LONGEST_ENTRY_AFTER_DAMAGE = 128 * 1024
};

enum log_state log_reader_open(struct log_reader *reader, const char *directory)
{
    *reader = (struct log_reader){.version = JOURNAL_VERSION};
    char path[PATH_MAX];
    if (!path_format(path, "%s/" LOG_FILE, directory) || !file_read_all(path, &reader->content)) {
        reader->content.size = 0;
        return LOG_MISSING;
    }
    struct log_header header = {0};
    memcpy(&header, reader->content.data, MIN_OF(sizeof header, reader->content.size));
    /* A header that is wrong in both version fields is damage. */
    bool plausible =
        header.version == ~header.version_inverted || header.version_inverted == ~JOURNAL_VERSION;
    if (header.magic == LOG_MAGIC && plausible)
        reader->version = header.version;
    log_reader_rewind(reader);
    return reader->version > JOURNAL_VERSION ? LOG_TOO_NEW : LOG_READABLE;
}

void log_reader_rewind(struct log_reader *reader)
{
    reader->position = sizeof(struct log_header);
    reader->damaged_bytes = 0;
}

bool log_reader_next(struct log_reader *reader, uint64_t *kind, struct cursor *fields)
{
    size_t longest = SIZE_MAX;
    for (; reader->position < reader->content.size; reader->position++, reader->damaged_bytes++) {
        struct entry_header header;
        size_t left = reader->content.size - reader->position;
        if (left <= sizeof header)
            continue;
        const uint8_t *start = reader->content.data + reader->position;
        memcpy(&header, start, sizeof header);
        if (header.length > 0 && header.length <= MIN_OF(left - sizeof header, longest) &&
            header.checksum == entry_checksum(start, header.length)) {
            reader->position += sizeof header + header.length;
            *fields = cursor_over(start + sizeof header, header.length);
            *kind = cursor_number(fields);
            return true;
        }
        longest = LONGEST_ENTRY_AFTER_DAMAGE;
    }
    return false;
}

void log_reader_close(struct log_reader *reader)
{
    buffer_release(&reader->content);
}
