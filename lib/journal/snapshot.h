/* What a journal's threads had committed at one moment. The process may still be running, so take
 * the snapshot before reading the log: every id in it is then defined. */
#ifndef PAPITRACE_JOURNAL_SNAPSHOT_H
#define PAPITRACE_JOURNAL_SNAPSHOT_H

#include "base/buffer.h"
#include "base/map.h"
#include "journal/format.h"

struct timed_sample {
    uint64_t tick;
    uint32_t node; /* its place in the tree of samples, plus one */
};

struct thread_snapshot {
    uint32_t thread;
    uint64_t file_size;
    bool has_window;
    uint64_t spilled, committed;
    uint64_t awaited_peer;   /* as in the window's header */
    uint32_t awaited_count;  /* may be more than the list holds */
    struct buffer samples;   /* of struct timed_sample */
    struct buffer awaited;   /* of struct awaited */
    struct buffer unspilled; /* the records in the window */

    /* From the log. */
    bool started;
    const char *name; /* may be NULL */
    uint64_t flags;
    bool ended;
    uint64_t final_size;
    struct ring_layout ring;

    /* From the stream's file, if it has a ring. */
    struct checkpoint {
        uint64_t offset;          /* where the tail begins */
        struct buffer content;    /* empty if it is lost, and the tail with it */
        struct buffer tail_start; /* a copy, as a running process is about to overwrite it */
    } checkpoint;
};

struct snapshot {
    struct buffer threads; /* of struct thread_snapshot */
    struct map positions;
    uint64_t tallies[TALLY_COUNT];
    bool has_only_copies; /* of windows that were on a node's own storage */
    int read_error;       /* an errno, if a file's content or size is missing for that reason */
    bool failed;          /* for want of memory, or because a file that is there cannot be read */
};

void snapshot_take(struct snapshot *snapshot, const char *directory);

/* Finds the thread, or adds it. NULL when memory is short. */
struct thread_snapshot *snapshot_thread(struct snapshot *snapshot, uint32_t thread);

/* Orders the threads by number; snapshot_thread must not be called afterwards. */
void snapshot_sort(struct snapshot *snapshot);
void snapshot_release(struct snapshot *snapshot);

#endif
