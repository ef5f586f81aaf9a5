/* The stand-ins for the calls that take or give a file descriptor. */
#include "adapters/io/events.h"
#include "adapters/io/stand_in.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/uio.h>
#include <unistd.h>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters and arguments

/* ---- Opening ---- */

#define OPENS(name, id, open_flags, parameters, arguments)                                         \
    STAND_IN(int, name, parameters)                                                                \
    {                                                                                              \
        struct file_call call = call_begin_opening(CALL_##id);                                     \
        int fd = NEXT(name) arguments;                                                             \
        call_opened(call, fd, open_flags);                                                         \
        return fd;                                                                                 \
    }

static bool needs_mode(int flags)
{
    return (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
}

#define OPENS_WITH_MODE(name, id, parameters, arguments)                                           \
    STAND_IN(int, name, parameters)                                                                \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        mode_t mode = needs_mode(flags) ? va_arg(rest, mode_t) : 0;                                \
        va_end(rest);                                                                              \
        struct file_call call = call_begin_opening(CALL_##id);                                     \
        int fd = NEXT(name) arguments;                                                             \
        call_opened(call, fd, flags);                                                              \
        return fd;                                                                                 \
    }

#define CREATED (O_WRONLY | O_CREAT | O_TRUNC)
#define TEMPORARY (O_RDWR | O_CREAT | O_EXCL)

/* clang-format off */
#define OPENING_CALLS(bits)                                                                        \
    OPENS_WITH_MODE(open##bits, open, (const char *path, int flags, ...), (path, flags, mode))     \
    OPENS_WITH_MODE(openat##bits, openat, (int folder, const char *path, int flags, ...),          \
                    (folder, path, flags, mode))                                                   \
    OPENS(__open##bits##_2, open, flags, (const char *path, int flags), (path, flags))             \
    OPENS(__openat##bits##_2, openat, flags, (int folder, const char *path, int flags),            \
          (folder, path, flags))                                                                   \
    OPENS(creat##bits, creat, CREATED, (const char *path, mode_t mode), (path, mode))              \
    OPENS(mkstemp##bits, mkstemp, TEMPORARY, (char *pattern), (pattern))                           \
    OPENS(mkstemps##bits, mkstemp, TEMPORARY, (char *pattern, int suffix), (pattern, suffix))      \
    OPENS(mkostemp##bits, mkstemp, TEMPORARY | (flags & O_APPEND), (char *pattern, int flags),     \
          (pattern, flags))                                                                        \
    OPENS(mkostemps##bits, mkstemp, TEMPORARY | (flags & O_APPEND),                                \
          (char *pattern, int suffix, int flags), (pattern, suffix, flags))

OPENING_CALLS()
OPENING_CALLS(64)
/* clang-format on */

/* ---- Closing ---- */

STAND_IN(int, close, (int fd))
{
    struct file_call call = call_begin_closing(CALL_close, fd);
    int result = NEXT(close)(fd);
    call_closed(&call);
    return result;
}

STAND_IN(int, closedir, (DIR * folder))
{
    if (folder)
        descriptors_forget((unsigned)dirfd(folder), (unsigned)dirfd(folder));
    return NEXT(closedir)(folder);
}

static int note_replaced(int fd, int copy)
{
    if (copy != fd)
        descriptors_forget((unsigned)copy, (unsigned)copy);
    return copy;
}

STAND_IN(int, dup2, (int fd, int copy))
{
    return note_replaced(fd, NEXT(dup2)(fd, copy));
}

STAND_IN(int, dup3, (int fd, int copy, int flags))
{
    return note_replaced(fd, NEXT(dup3)(fd, copy, flags));
}

#if __GLIBC_PREREQ(2, 34)
STAND_IN(int, close_range, (unsigned first, unsigned last, int flags))
{
    if (flags == 0)
        descriptors_forget(first, last);
    return NEXT(close_range)(first, last, flags);
}

STAND_IN(void, closefrom, (int first))
{
    descriptors_forget((unsigned)MAX_OF(first, 0), UINT_MAX);
    NEXT(closefrom)(first);
}
#endif

/* ---- Reading and writing ---- */

#define MOVES(type, name, id, requested, parameters, arguments)                                    \
    STAND_IN(type, name, parameters)                                                               \
    {                                                                                              \
        struct file_call call = call_begin(CALL_##id, fd);                                         \
        if (!call_is_recorded(&call))                                                              \
            return NEXT(name) arguments;                                                           \
        type result = NEXT(name) arguments;                                                        \
        call_moved(&call, requested, bytes_in(result));                                            \
        return result;                                                                             \
    }

/* After a failure the list itself may be the bad argument. */
static uint64_t size_of_all(const struct iovec *parts, int count, ssize_t result)
{
    uint64_t size = 0;
    for (int i = 0; result >= 0 && i < count; i++)
        size += parts[i].iov_len;
    return size;
}

#define PARTS int fd, const struct iovec *parts, int count
#define ALL_PARTS size_of_all(parts, count, result)

/* clang-format off */
MOVES(ssize_t, read, read, size, (int fd, void *data, size_t size), (fd, data, size))
MOVES(ssize_t, __read_chk, read, size, (int fd, void *data, size_t size, size_t room),
      (fd, data, size, room))
MOVES(ssize_t, write, write, size, (int fd, const void *data, size_t size), (fd, data, size))
MOVES(ssize_t, readv, readv, ALL_PARTS, (PARTS), (fd, parts, count))
MOVES(ssize_t, writev, writev, ALL_PARTS, (PARTS), (fd, parts, count))
MOVES(int, fsync, fsync, 0, (int fd), (fd))
MOVES(int, fdatasync, fdatasync, 0, (int fd), (fd))
MOVES(int, vdprintf, dprintf, bytes_in(result), (int fd, const char *format, va_list values),
      (fd, format, values))
MOVES(int, __vdprintf_chk, dprintf, bytes_in(result),
      (int fd, int level, const char *format, va_list values), (fd, level, format, values))

#define POSITIONED_CALLS(bits, place)                                                              \
    MOVES(ssize_t, pread##bits, pread, size, (int fd, void *data, size_t size, place at),          \
          (fd, data, size, at))                                                                    \
    MOVES(ssize_t, __pread##bits##_chk, pread, size,                                               \
          (int fd, void *data, size_t size, place at, size_t room), (fd, data, size, at, room))    \
    MOVES(ssize_t, pwrite##bits, pwrite, size, (int fd, const void *data, size_t size, place at),  \
          (fd, data, size, at))                                                                    \
    MOVES(ssize_t, preadv##bits, preadv, ALL_PARTS, (PARTS, place at), (fd, parts, count, at))     \
    MOVES(ssize_t, pwritev##bits, pwritev, ALL_PARTS, (PARTS, place at), (fd, parts, count, at))   \
    STAND_IN(place, lseek##bits, (int fd, place offset, int origin))                               \
    {                                                                                              \
        struct file_call call = call_begin(CALL_lseek, fd);                                        \
        place position = NEXT(lseek##bits)(fd, offset, origin);                                    \
        call_sought(&call, offset, origin, position);                                              \
        return position;                                                                           \
    }

POSITIONED_CALLS(, __off_t)
POSITIONED_CALLS(64, off64_t)

#if __GLIBC_PREREQ(2, 26)
#define WITH_FLAGS(name, id, place)                                                                \
    MOVES(ssize_t, name, id, ALL_PARTS, (PARTS, place at, int flags), (fd, parts, count, at, flags))

WITH_FLAGS(preadv2, preadv, __off_t)
WITH_FLAGS(preadv64v2, preadv, off64_t)
WITH_FLAGS(pwritev2, pwritev, __off_t)
WITH_FLAGS(pwritev64v2, pwritev, off64_t)
#endif

FORMATS(dprintf, vdprintf, (int fd, const char *format, ...), (fd, format, values))
FORMATS(__dprintf_chk, __vdprintf_chk, (int fd, int level, const char *format, ...),
        (fd, level, format, values))
/* clang-format on */

// NOLINTEND(bugprone-macro-parentheses)
