/* Reads one thread's stream block by block. It steps over damage and counts it, so a block that it
 * gives is whole. */
#ifndef PAPITRACE_JOURNAL_STREAM_READER_H
#define PAPITRACE_JOURNAL_STREAM_READER_H

#include "journal/block.h"
#include "journal/snapshot.h"

struct stream_reader {
    const struct thread_snapshot *thread;
    int fd;
    uint64_t position;
    uint64_t limit;  /* the stream offset beyond which this part has no block */
    bool is_in_head; /* of a stream that also has a tail */
    bool finished;
    struct buffer storage;
    uint64_t lost_bytes; /* damaged or missing */
    int read_error;      /* an errno, if some of them may only have been unreadable */
    bool failed;         /* for want of memory or descriptors; the stream itself may be whole */
};

/* Fills in the checkpoint of a thread that has a ring. Returns 0 or an errno. */
int stream_reader_find_tail(const char *directory, struct thread_snapshot *thread, bool is_running);

void stream_reader_open(struct stream_reader *reader, const char *directory,
                        const struct thread_snapshot *thread);

/* False at the end of the stream, and at the end of its head if blocks were recycled. */
bool stream_reader_next(struct stream_reader *reader, struct block *block);

/* Goes on to the tail, from anywhere in the head. False if there is none to go on to. */
bool stream_reader_cross_gap(struct stream_reader *reader);
void stream_reader_close(struct stream_reader *reader);

#endif
