/* Reads a window's file while its thread may be writing to it, and the copies of local windows. */
#ifndef PAPITRACE_JOURNAL_WINDOW_COPY_H
#define PAPITRACE_JOURNAL_WINDOW_COPY_H

#include "base/files.h"
#include "base/map.h"
#include "journal/format.h"

enum window_copy_result {
    WINDOW_COPIED,
    WINDOW_INVALID,     /* missing, damaged or never used */
    WINDOW_READ_FAILED, /* errno says why, as with the next */
    WINDOW_UNREADABLE   /* it could not be opened, or memory ran out */
};

static inline size_t window_data_offset(const struct window_header *header)
{
    return header->data_offset == WINDOW_DATA_OFFSET ? WINDOW_DATA_OFFSET
                                                     : FIRST_WINDOW_DATA_OFFSET;
}

/* Fills `image` with the start of the file, up to the last committed record if the file has it. */
enum window_copy_result window_copy(struct buffer *image, const char *directory, const char *name);

/* Makes an image fit for WINDOW_COPIES_FILE, where the highest sequence of each window counts. */
void window_seal_copy(struct buffer *image, uint64_t sequence);

/* Gives the newest whole copy of each window. Returns 0 or an errno. */
int window_visit_copies(const char *journal,
                        void (*visit)(const struct buffer *image, void *context), void *context);

/* The node-local directory that holds a journal's windows, if there is one and it still exists. */
bool window_local_directory(char local[PATH_MAX], const char *journal);

#endif
