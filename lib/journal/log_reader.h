/* Reads a journal's log, and steps over whatever in it is damaged. */
#ifndef PAPITRACE_JOURNAL_LOG_READER_H
#define PAPITRACE_JOURNAL_LOG_READER_H

#include "base/buffer.h"
#include "journal/format.h"

struct log_reader {
    struct buffer content;
    size_t position;
    uint32_t version;
    size_t damaged_bytes;
};

enum log_state {
    LOG_READABLE,
    LOG_MISSING, /* errno says why */
    LOG_TOO_NEW
};

enum log_state log_reader_open(struct log_reader *reader, const char *directory);

/* The entry's fields stay valid until the reader is closed. */
bool log_reader_next(struct log_reader *reader, uint64_t *kind, struct cursor *fields);
void log_reader_rewind(struct log_reader *reader);
void log_reader_close(struct log_reader *reader);

#endif
