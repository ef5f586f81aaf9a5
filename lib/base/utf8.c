#include "base/utf8.h"

#include "base/text.h"

/* The length of the character at `bytes`, or 0 if it is cut, overlong, a surrogate or too large. */
static size_t character_length(const uint8_t *bytes)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = 2 + (size_t)(bytes[0] >= 0xe0) + (size_t)(bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void utf8_append_valid(struct buffer *out, const char *text)
{
    const uint8_t *run = (const uint8_t *)text;
    const uint8_t *next = run;
    while (*next) {
        size_t length = character_length(next);
        if (length == 0) {
            char escaped[8];
            text_format(escaped, sizeof escaped, "\\x%02x", *next);
            buffer_append(out, run, (size_t)(next - run));
            buffer_append(out, escaped, 4);
            run = ++next;
        }
        next += length;
    }
    buffer_append(out, run, (size_t)(next - run) + 1);
}
