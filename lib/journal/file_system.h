/* What the journal needs to know about a file system, from one question to it. */
#ifndef PAPITRACE_JOURNAL_FILE_SYSTEM_H
#define PAPITRACE_JOURNAL_FILE_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>

#define UNKNOWN_SPACE UINT64_MAX

struct file_system {
    uint64_t free_bytes; /* or UNKNOWN_SPACE */
    bool suits_windows;  /* a shared mapping there is fast, and cannot raise SIGBUS */
};

struct file_system file_system_at(const char *path);

#endif
