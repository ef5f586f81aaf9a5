/* A file of the journal that is written now and then. The host may close its descriptor or reuse
 * the number at any time, so each use checks it, and reopens the file by path if need be. */
#ifndef PAPITRACE_JOURNAL_FILE_H
#define PAPITRACE_JOURNAL_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct file_identity {
    uint64_t device, inode;
};

struct journal_file {
    const char *directory; /* changes in place when the journal moves */
    char name[24];
    bool shows_life; /* holds a lock, which other hosts see and which dies with the process */
    bool created;
    bool is_open;
    int fd;
    struct file_identity identity;
};

/* These need a guard. A file that has not been created is created at its first write. */
void journal_file_create(struct journal_file *file);
bool journal_file_write(struct journal_file *file, const void *data, size_t size, uint64_t offset);

/* False unless all of it was read. */
bool journal_file_read(struct journal_file *file, void *data, size_t size, uint64_t offset);
void journal_file_close(struct journal_file *file);

#endif
