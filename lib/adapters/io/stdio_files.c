/* The stand-ins that open, position, flush and close a stdio stream. */
#include "adapters/io/stand_in.h"
#include "adapters/io/streams.h"

#include <fcntl.h>

static int flags_of(const char *mode)
{
    size_t length = strcspn(mode, ",");
    int access = mode[0] == 'r' ? O_RDONLY : O_WRONLY;
    return (memchr(mode, '+', length) ? O_RDWR : access) | (mode[0] == 'r' ? 0 : O_CREAT) |
           (mode[0] == 'w' ? O_TRUNC : 0) | (mode[0] == 'a' ? O_APPEND : 0) |
           (memchr(mode, 'x', length) ? O_EXCL : 0);
}

static FILE *note_opened(struct file_call call, FILE *stream, const char *mode)
{
    if (stream)
        call_opened(call, stream_descriptor(stream), flags_of(mode));
    return stream;
}

/* Asking the stream for its position could cost a system call, and would take its lock. */
static int note_sought(const struct file_call *call, int64_t offset, int origin, int result)
{
    call_sought(call, offset, origin, result == 0 && origin == SEEK_SET ? offset : -1);
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/* clang-format off */
#define CALLS_WITH_OFFSETS(bits, place, position_type)                                             \
    STAND_IN(FILE *, fopen##bits, (const char *path, const char *mode))                            \
    {                                                                                              \
        struct file_call call = call_begin_opening(CALL_fopen);                                    \
        return note_opened(call, NEXT(fopen##bits)(path, mode), mode);                             \
    }                                                                                              \
    STAND_IN(FILE *, freopen##bits, (const char *path, const char *mode, FILE *stream))            \
    {                                                                                              \
        struct file_call closing = call_begin_closing(CALL_fclose, stream_descriptor(stream));     \
        call_closed(&closing);                                                                     \
        struct file_call call = call_begin_opening(CALL_freopen);                                  \
        return note_opened(call, NEXT(freopen##bits)(path, mode, stream), mode);                   \
    }                                                                                              \
    STAND_IN(FILE *, tmpfile##bits, (void))                                                        \
    {                                                                                              \
        struct file_call call = call_begin_opening(CALL_tmpfile);                                  \
        return note_opened(call, NEXT(tmpfile##bits)(), "w+x");                                    \
    }                                                                                              \
    STAND_IN(int, fseeko##bits, (FILE *stream, place offset, int origin))                          \
    {                                                                                              \
        struct file_call call = call_begin(CALL_fseek, stream_descriptor(stream));                 \
        return note_sought(&call, offset, origin, NEXT(fseeko##bits)(stream, offset, origin));     \
    }                                                                                              \
    STAND_IN(int, fsetpos##bits, (FILE *stream, const position_type *position))                    \
    {                                                                                              \
        struct file_call call = call_begin(CALL_fsetpos, stream_descriptor(stream));               \
        return note_sought(&call, position->__pos, SEEK_SET,                                       \
                           NEXT(fsetpos##bits)(stream, position));                                 \
    }

#define FLUSHES(name)                                                                              \
    STAND_IN(int, name, (FILE *stream))                                                            \
    {                                                                                              \
        struct file_call call = call_begin(CALL_fflush, stream_descriptor(stream));                \
        int result = NEXT(name)(stream);                                                           \
        call_moved(&call, 0, 0);                                                                   \
        return result;                                                                             \
    }

#define CLOSES(name)                                                                               \
    STAND_IN(int, name, (FILE *stream))                                                            \
    {                                                                                              \
        struct file_call call = call_begin_closing(CALL_fclose, stream_descriptor(stream));        \
        int result = NEXT(name)(stream);                                                           \
        call_closed(&call);                                                                        \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

CALLS_WITH_OFFSETS(, __off_t, fpos_t)
CALLS_WITH_OFFSETS(64, off64_t, fpos64_t)
FLUSHES(fflush)
FLUSHES(fflush_unlocked)
CLOSES(fclose)
CLOSES(pclose)

STAND_IN(int, fseek, (FILE *stream, long offset, int origin))
{
    struct file_call call = call_begin(CALL_fseek, stream_descriptor(stream));
    return note_sought(&call, offset, origin, NEXT(fseek)(stream, offset, origin));
}

STAND_IN(void, rewind, (FILE *stream))
{
    struct file_call call = call_begin(CALL_rewind, stream_descriptor(stream));
    NEXT(rewind)(stream);
    call_sought(&call, 0, SEEK_SET, 0);
}
/* clang-format on */
