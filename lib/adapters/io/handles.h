/* The ids of file handles. A file that is opened again under the same number keeps its handle, so
 * the log grows only with the number of files. Any thread may ask, and takes no lock. */
#ifndef PAPITRACE_ADAPTERS_IO_HANDLES_H
#define PAPITRACE_ADAPTERS_IO_HANDLES_H

#include "record/adapter.h"

enum {
    HANDLES_MAX = 1 << 14 /* later files share those of OTHER_FILES */
};

struct handle_description {
    const char *path;
    int fd;
    enum file_interface interface;
    unsigned unseen_flags; /* of enum open_flag, if the trace lacks the call that opened it; or 0 */
};

/* Needs a guard, and an open journal. */
uint32_t handle_define(struct handle_description handle);

/* For a new trace. */
void handles_forget(void);

#endif
