/* A temporary file without a name. Any failure ends the program with a message. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_SCRATCH_H
#define PAPITRACE_TOOLS_ANALYSIS_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

struct scratch {
    int fd; /* once something is written */
    uint64_t size;
};

void scratch_append(struct scratch *scratch, const void *data, size_t size);
void scratch_read(const struct scratch *scratch, void *data, size_t size, uint64_t offset);
void scratch_close(struct scratch *scratch);

#endif
