/* The process's memory mappings. Unlike the dynamic linker's lists, reading them takes no lock that
 * the host could be holding. */
#ifndef PAPITRACE_HOST_MAPPINGS_H
#define PAPITRACE_HOST_MAPPINGS_H

#include "base/buffer.h"

#include <limits.h>

struct mapping {
    uintptr_t start, end;
    uint64_t file_offset;
    uint64_t inode;
    bool writable, executable;
    const char *path; /* points into the list; ends in " (deleted)" if the file is gone */
};

/* The caller releases the list. False if /proc cannot be read. */
bool mappings_read(struct buffer *list);

bool mappings_find(const struct buffer *list, uintptr_t address, struct mapping *mapping);

/* Gives the name that the mapped file had, and returns the path to open it by. A file that was
 * replaced since it was loaded has other contents, so only the program itself still opens then. */
const char *mapping_file(const struct mapping *mapping, char name[PATH_MAX]);

/* Far cheaper than reading the list. False also if the kernel does not tell. */
bool mapping_still_has(uintptr_t start, uintptr_t end, const char *path);

#endif
