#include "common/support.h"

#include "base/text.h"
#include "base/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void print_error(const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    fputs("papitrace: ", stderr);
    print_safely(stderr, text);
    fputc('\n', stderr);
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

void *must_have(void *memory)
{
    if (!memory)
        exit(fail("out of memory"));
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size));
}

char *copy_of(const char *text)
{
    return must_have(strdup(text));
}

char *text_of_format(const char *format, va_list arguments)
{
    char *text = NULL;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *formatted(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_of_format(format, arguments);
    va_end(arguments);
    return text;
}

bool take_item(struct cursor *in, void *item, size_t size)
{
    if (cursor_left(in) < size)
        return false;
    memcpy(item, in->next, size);
    in->next += size;
    return true;
}

void remember(struct map *map, uint64_t key, uint64_t value)
{
    must_have(map_put(map, key, value) ? map : NULL);
}

void *find_or_add(struct buffer *items, struct map *positions, uint64_t key, size_t size)
{
    uint64_t end = map_get(positions, key);
    if (end == 0) {
        must_have(buffer_extend(items, size));
        remember(positions, key, end = items->size);
    }
    return items->data + end - size;
}

uint64_t file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

char *valid_utf8(const char *text)
{
    struct buffer valid = {0};
    utf8_append_valid(&valid, text);
    return must_have(valid.failed ? NULL : valid.data);
}

char *safe_for_terminal(const char *text)
{
    char *valid = valid_utf8(text);
    char *safe = allocate(4 * strlen(valid) + 1, 1);
    char *out = safe;
    for (const uint8_t *next = (uint8_t *)valid; *next; next++) {
        if (next[0] == 0xc2 && next[1] < 0xa0)
            out += sprintf(out, "\\u%04x", *++next);
        else if (*next < ' ' || *next == 0x7f)
            out += sprintf(out, "\\x%02x", *next);
        else
            *out++ = (char)*next;
    }
    free(valid);
    return safe;
}

void print_safely(FILE *out, const char *text)
{
    char *safe = safe_for_terminal(text);
    fputs(safe, out);
    free(safe);
}

void print_number(FILE *out, double number)
{
    if (fabs(number) < 0x1p62 && number == floor(number))
        fprintf(out, "%lld", (long long)number);
    else
        fprintf(out, "%.*g", fabs(number) < 1e6 ? 12 : 16, number); /* late times keep their ns */
}

struct duration_text text_of_duration(double seconds)
{
    static const char *const units[] = {"s", "ms", "us", "ns"};
    size_t unit = 0;
    for (; seconds != 0 && fabs(seconds) < 1 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    struct duration_text duration;
    text_format(duration.text, sizeof duration.text, "%.*f %s",
                (fabs(seconds) < 100) + (fabs(seconds) < 10), seconds, units[unit]);
    return duration;
}
