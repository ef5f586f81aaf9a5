/* The stand-ins that read from a stdio stream. */
#include "adapters/io/stand_in.h"
#include "adapters/io/streams.h"

struct read_position {
    const char *next, *end;
};

/* fscanf does not say how much it has read. This is exact unless one call takes a whole buffer. */
static uint64_t bytes_taken_since(const FILE *stream, struct read_position before)
{
    const char *next = stream->_IO_read_ptr;
    bool was_refilled = stream->_IO_read_end != before.end || next < before.next;
    return bytes_in(was_refilled ? (before.end - before.next) + (next - stream->_IO_read_base)
                                 : next - before.next);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters and arguments
#define SCANS(name, stream, parameters, arguments)                                                 \
    STAND_IN(int, name, parameters)                                                                \
    {                                                                                              \
        struct file_call call = call_begin_untimed(CALL_fscanf, stream_descriptor(stream));        \
        if (!call_is_recorded(&call))                                                              \
            return NEXT(name) arguments;                                                           \
        struct read_position before = {stream->_IO_read_ptr, stream->_IO_read_end};                \
        stream_time_if_needed(&call, stream_unread(stream), stream_likely_size(&call));            \
        int result = NEXT(name) arguments;                                                         \
        stream_moved_item(&call, bytes_taken_since(stream, before));                               \
        return result;                                                                             \
    }

#define READS(name, parameters, arguments)                                                         \
    MOVES_SIZE(size_t, name, fread, stream, stream_unread, (size * count), (size * result),        \
               parameters, arguments)
#define GETS_BYTE(name, stream, parameters, arguments)                                             \
    MOVES_SIZE(int, name, fgetc, stream, stream_unread, 1, result != EOF, parameters, arguments)
#define GETS_TEXT(name, parameters, arguments)                                                     \
    MOVES_ITEM(char *, name, fgets, stream, stream_unread, result ? strlen(result) : 0,            \
               parameters, arguments)
#define GETS_LINE(name, parameters, arguments)                                                     \
    MOVES_ITEM(ssize_t, name, getline, stream, stream_unread, bytes_in(result), parameters,        \
               arguments)
// NOLINTEND(bugprone-macro-parentheses)

/* clang-format off */
#define UNFORMATTED_CALLS(form)                                                                    \
    READS(fread##form, (void *data, size_t size, size_t count, FILE *stream),                      \
          (data, size, count, stream))                                                             \
    READS(__fread##form##_chk, (void *data, size_t room, size_t size, size_t count, FILE *stream), \
          (data, room, size, count, stream))                                                       \
    GETS_TEXT(fgets##form, (char *text, int size, FILE *stream), (text, size, stream))             \
    GETS_TEXT(__fgets##form##_chk, (char *text, size_t room, int size, FILE *stream),              \
              (text, room, size, stream))                                                          \
    GETS_BYTE(fgetc##form, stream, (FILE *stream), (stream))                                       \
    GETS_BYTE(getc##form, stream, (FILE *stream), (stream))                                        \
    GETS_BYTE(getchar##form, stdin, (void), ())

UNFORMATTED_CALLS()
UNFORMATTED_CALLS(_unlocked)
GETS_BYTE(_IO_getc, stream, (FILE *stream), (stream))
GETS_LINE(getline, (char **text, size_t *room, FILE *stream), (text, room, stream))
GETS_LINE(getdelim, (char **text, size_t *room, int end, FILE *stream), (text, room, end, stream))
GETS_LINE(__getdelim, (char **text, size_t *room, int end, FILE *stream), (text, room, end, stream))

/* Each standard of C has its own, as they read some formats differently. */
#define FORMATTED_CALLS(standard)                                                                  \
    SCANS(standard##vfscanf, stream, (FILE *stream, const char *format, va_list values),           \
          (stream, format, values))                                                                \
    SCANS(standard##vscanf, stdin, (const char *format, va_list values), (format, values))         \
    FORMATS(standard##fscanf, standard##vfscanf, (FILE *stream, const char *format, ...),          \
            (stream, format, values))                                                              \
    FORMATS(standard##scanf, standard##vscanf, (const char *format, ...), (format, values))

FORMATTED_CALLS()
FORMATTED_CALLS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
FORMATTED_CALLS(__isoc23_)
#endif
/* clang-format on */
