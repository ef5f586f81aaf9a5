/* A file of the journal that is written now and then. The host may close its descriptor or reuse
 * the number at any time, so each write checks it, and reopens the file by path if need be. */
#ifndef PAPITRACE_JOURNAL_FILE_H
#define PAPITRACE_JOURNAL_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct journal_file {
    const char *directory; /* changes in place when the journal moves */
    char name[24];
    bool shows_life; /* holds a lock, which other hosts see and which dies with the process */
    bool created;
    bool is_open;
    int fd;
    dev_t device;
    ino_t inode;
};

/* Creates the file at its first write. Needs a guard. */
bool journal_file_write(struct journal_file *file, const void *data, size_t size, uint64_t offset);
void journal_file_close(struct journal_file *file);

#endif
