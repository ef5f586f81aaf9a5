/* An OTF2 archive open for writing by a crew, with all the callbacks that libotf2 needs. */
#ifndef PAPITRACE_OTF2_WRITER_H
#define PAPITRACE_OTF2_WRITER_H

#include "job/crew.h"

#include <otf2/otf2.h>

struct writer {
    OTF2_Archive *archive;
    OTF2_ErrorCallback earlier_error_callback;

    /* Also set by libotf2's error callback, which alone learns of some failed writes. */
    bool failed;
    char error[256];
};

/* Collective. Returns the same on every member; writer_close must follow either way. */
bool writer_open(struct writer *writer, const struct crew *crew, const char *directory,
                 const char *name, uint64_t event_chunk_size);

void writer_check(struct writer *writer, OTF2_ErrorCode result);
void writer_fail(struct writer *writer, const char *error);
void writer_close(struct writer *writer);

#endif
