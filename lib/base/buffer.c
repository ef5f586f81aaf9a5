#include "base/buffer.h"

#include "base/compiler.h"
#include "base/pages.h"
#include "base/varint.h"

#include <stdlib.h>
#include <string.h>

static bool grow(struct buffer *buffer, size_t needed)
{
    size_t capacity = MAX_OF(buffer->capacity * 2, (size_t)(buffer->paged ? 4096 : 64));
    capacity = MAX_OF(capacity, needed);
    uint8_t *data = buffer->paged ? pages_resize(buffer->data, buffer->capacity, capacity)
                                  : realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void *buffer_extend(struct buffer *buffer, size_t size)
{
    size_t needed = buffer->size + size;
    bool fits = buffer->data && needed <= buffer->capacity;
    if (buffer->failed || needed < size || (!fits && !grow(buffer, needed))) {
        buffer->failed = true;
        return NULL;
    }
    buffer->size = needed;
    return memset(buffer->data + needed - size, 0, size);
}

void *buffer_slot(struct buffer *buffer, size_t index, size_t item_size)
{
    size_t end = (index + 1) * item_size;
    return end <= buffer->size || buffer_extend(buffer, end - buffer->size)
               ? buffer->data + end - item_size
               : NULL;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    void *space = buffer_extend(buffer, size);
    if (space && size > 0)
        memcpy(space, data, size);
}

void buffer_put_number(struct buffer *buffer, uint64_t number)
{
    uint8_t bytes[VARINT_MAX_BYTES];
    if (!buffer->failed && buffer->capacity - buffer->size >= sizeof bytes)
        buffer->size = (size_t)(varint_put(buffer->data + buffer->size, number) - buffer->data);
    else
        buffer_append(buffer, bytes, (size_t)(varint_put(bytes, number) - bytes));
}

void buffer_put_bytes(struct buffer *buffer, const void *data, size_t size)
{
    buffer_put_number(buffer, size);
    buffer_append(buffer, data, size);
}

size_t buffer_begin_bytes(const struct buffer *buffer)
{
    return buffer->size;
}

void buffer_end_bytes(struct buffer *buffer, size_t start)
{
    uint8_t length[VARINT_MAX_BYTES];
    size_t size = buffer->size - start;
    size_t room = (size_t)(varint_put(length, size) - length);
    if (!buffer_extend(buffer, room))
        return;
    memmove(buffer->data + start + room, buffer->data + start, size);
    memcpy(buffer->data + start, length, room);
}

/* With its bytes reversed, a round number is a short one. */
void buffer_put_real(struct buffer *buffer, double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    buffer_put_number(buffer, __builtin_bswap64(bits));
}

void buffer_put_text(struct buffer *buffer, const char *text)
{
    buffer_put_bytes(buffer, text, strlen(text) + 1);
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    buffer->failed = false;
}

void buffer_release(struct buffer *buffer)
{
    if (buffer->paged)
        pages_release(buffer->data, buffer->capacity);
    else
        free(buffer->data);
    *buffer = (struct buffer){.paged = buffer->paged};
}

struct cursor cursor_bytes(struct cursor *cursor)
{
    uint64_t size = cursor_number(cursor);
    if (size > cursor_left(cursor)) {
        cursor->failed = true;
        size = 0;
    }
    cursor->next += size;
    return cursor_over(cursor->next - size, size);
}

double cursor_real(struct cursor *cursor)
{
    uint64_t bits = __builtin_bswap64(cursor_number(cursor));
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

const char *cursor_text(struct cursor *cursor)
{
    struct cursor text = cursor_bytes(cursor);
    if (text.next < text.end && text.end[-1] == '\0')
        return (const char *)text.next;
    cursor->failed = true;
    return "";
}
