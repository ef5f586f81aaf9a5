/* A growing run of bytes, used for messages and as an array, and a cursor that reads one back.
 * Both remember a failure, so callers check once after many operations. */
#ifndef PAPITRACE_BASE_BUFFER_H
#define PAPITRACE_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool paged; /* takes memory from pages.h instead of malloc */
    bool failed;
};

/* Appends `size` zeroed bytes and returns them, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t size);

/* The item at `index` of an array that grows with zeros as needed, or NULL. */
void *buffer_slot(struct buffer *buffer, size_t index, size_t item_size);

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_put_number(struct buffer *buffer, uint64_t number);
void buffer_put_bytes(struct buffer *buffer, const void *data, size_t size);

/* What is appended between these two calls reads as if buffer_put_bytes had written it. */
size_t buffer_begin_bytes(const struct buffer *buffer);
void buffer_end_bytes(struct buffer *buffer, size_t start);

void buffer_put_real(struct buffer *buffer, double real);
void buffer_put_text(struct buffer *buffer, const char *text);
void buffer_clear(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))
#define BUFFER_PUSH(buffer, type) ((type *)buffer_extend(buffer, sizeof(type)))

struct cursor {
    const uint8_t *next;
    const uint8_t *end;
    bool failed;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
    const uint8_t *start = data ? data : (const void *)"";
    return (struct cursor){.next = start, .end = start + size};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->next);
}

static inline uint64_t cursor_number(struct cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && cursor->next < cursor->end; shift += 7) {
        uint8_t byte = *cursor->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
    cursor->failed = true;
    return 0;
}

static inline void buffer_append_rest(struct buffer *buffer, struct cursor rest)
{
    buffer_append(buffer, rest.next, cursor_left(&rest));
}

/* What buffer_put_bytes wrote, in place. */
struct cursor cursor_bytes(struct cursor *cursor);

double cursor_real(struct cursor *cursor);

/* What buffer_put_text wrote, in place; "" on failure. */
const char *cursor_text(struct cursor *cursor);

#endif
