/* The stand-ins that write to a stdio stream. */
#include "adapters/io/stand_in.h"
#include "adapters/io/streams.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists of parameters and arguments
#define PUTS(name, id, stream, size, parameters, arguments)                                        \
    MOVES_SIZE(int, name, id, stream, stream_room, size, result == EOF ? 0 : requested,            \
               parameters, arguments)

/* Defines both forms. The usual one does not go through the other's stand-in, which would cost it a
 * few percent. */
#define PRINTS(name, list_form, id, stream, arguments, ...)                                        \
    MOVES_ITEM(int, list_form, id, stream, stream_room, bytes_in(result),                          \
               (__VA_ARGS__, va_list values), arguments)                                           \
    STAND_IN(int, name, (__VA_ARGS__, ...))                                                        \
    {                                                                                              \
        struct file_call call = call_begin_untimed(CALL_##id, stream_descriptor(stream));          \
        if (call_is_recorded(&call))                                                               \
            stream_time_if_needed(&call, stream_room(stream), stream_likely_size(&call));          \
        va_list values;                                                                            \
        va_start(values, format);                                                                  \
        int result = NEXT(list_form) arguments;                                                    \
        va_end(values);                                                                            \
        if (call_is_recorded(&call))                                                               \
            stream_moved_item(&call, bytes_in(result));                                            \
        return result;                                                                             \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* clang-format off */
#define UNFORMATTED_CALLS(form)                                                                    \
    MOVES_SIZE(size_t, fwrite##form, fwrite, stream, stream_room, size * count, size * result,     \
               (const void *data, size_t size, size_t count, FILE *stream),                        \
               (data, size, count, stream))                                                        \
    PUTS(fputs##form, fputs, stream, strlen(text), (const char *text, FILE *stream),               \
         (text, stream))                                                                           \
    PUTS(fputc##form, fputc, stream, 1, (int byte, FILE *stream), (byte, stream))                  \
    PUTS(putc##form, fputc, stream, 1, (int byte, FILE *stream), (byte, stream))                   \
    PUTS(putchar##form, fputc, stdout, 1, (int byte), (byte))

UNFORMATTED_CALLS()
UNFORMATTED_CALLS(_unlocked)
PUTS(_IO_putc, fputc, stream, 1, (int byte, FILE *stream), (byte, stream))
PUTS(puts, puts, stdout, strlen(text) + 1, (const char *text), (text))

PRINTS(fprintf, vfprintf, fprintf, stream, (stream, format, values), FILE *stream, const char *format)
PRINTS(__fprintf_chk, __vfprintf_chk, fprintf, stream, (stream, level, format, values),
       FILE *stream, int level, const char *format)
PRINTS(printf, vprintf, printf, stdout, (format, values), const char *format)
PRINTS(__printf_chk, __vprintf_chk, printf, stdout, (level, format, values),
       int level, const char *format)
/* clang-format on */
