/* The file calls as a trace names them. A 64-bit, fortified, unlocked or va_list form has the name
 * of the plain one. */
#ifndef PAPITRACE_ADAPTERS_IO_CALLS_H
#define PAPITRACE_ADAPTERS_IO_CALLS_H

#include "record/adapter.h"

/* clang-format off */
#define FILE_CALLS(X)                                                                              \
    X(open, POSIX, OPEN) X(openat, POSIX, OPEN) X(creat, POSIX, OPEN) X(mkstemp, POSIX, OPEN)      \
    X(close, POSIX, CLOSE) X(lseek, POSIX, SEEK)                                                   \
    X(read, POSIX, READ) X(pread, POSIX, READ) X(readv, POSIX, READ) X(preadv, POSIX, READ)        \
    X(write, POSIX, WRITE) X(pwrite, POSIX, WRITE) X(writev, POSIX, WRITE)                         \
    X(pwritev, POSIX, WRITE) X(dprintf, POSIX, WRITE)                                              \
    X(fsync, POSIX, FLUSH) X(fdatasync, POSIX, FLUSH)                                              \
    X(fopen, STDIO, OPEN) X(freopen, STDIO, OPEN) X(tmpfile, STDIO, OPEN) X(fclose, STDIO, CLOSE)  \
    X(fseek, STDIO, SEEK) X(fsetpos, STDIO, SEEK) X(rewind, STDIO, SEEK) X(fflush, STDIO, FLUSH)   \
    X(fread, STDIO, READ) X(fgets, STDIO, READ) X(fgetc, STDIO, READ) X(getline, STDIO, READ)      \
    X(fscanf, STDIO, READ)                                                                         \
    X(fwrite, STDIO, WRITE) X(fputs, STDIO, WRITE) X(fputc, STDIO, WRITE) X(puts, STDIO, WRITE)    \
    X(fprintf, STDIO, WRITE) X(printf, STDIO, WRITE)
/* clang-format on */

#define CALL_ID(name, interface, action) CALL_##name,
enum call_id {
    FILE_CALLS(CALL_ID) CALL_COUNT
};

struct call_traits {
    const char *name;
    enum file_interface interface;
    enum file_action action;
};

extern HIDDEN const struct call_traits call_traits[CALL_COUNT];

/* False if it is known that this thread's call is not to be recorded: it is the library's own or
 * MPI's, recording is off, or a filter leaves it out. This makes no system call. */
bool call_may_be_wanted(enum call_id id);

/* Starts the trace if need be. Returns 0 if a filter leaves the call out. */
uint32_t call_region(enum call_id id);

/* The region in which small calls stand together. Filters apply to the calls, and not to it. */
uint32_t call_region_of_runs(void);

#endif
