#include "journal/members.h"

#include "base/varint.h"

void members_compress(struct buffer *runs, const int *ranks, size_t count)
{
    for (size_t first = 0, length = 0; first < count; first += length) {
        int64_t stride = first + 1 < count ? (int64_t)ranks[first + 1] - ranks[first] : 0;
        length = 1;
        while (first + length < count &&
               (int64_t)ranks[first + length] - ranks[first + length - 1] == stride)
            length++;
        buffer_put_number(runs, (uint64_t)ranks[first]);
        buffer_put_number(runs, length);
        buffer_put_number(runs, zigzag_encode((uint64_t)stride));
    }
}

bool members_expand(struct buffer *members, struct cursor runs, uint64_t limit)
{
    uint64_t room = limit;
    while (cursor_left(&runs) > 0) {
        uint64_t member = cursor_number(&runs);
        uint64_t length = cursor_number(&runs);
        uint64_t stride = zigzag_decode(cursor_number(&runs));
        if (runs.failed || length > room)
            return false;
        for (room -= length; length > 0; length--, member += stride) {
            if (member >= limit)
                return false;
            buffer_append(members, &member, sizeof member);
        }
    }
    return !members->failed;
}

uint64_t members_count(struct cursor runs)
{
    uint64_t count = 0;
    while (cursor_left(&runs) > 0 && !runs.failed) {
        cursor_number(&runs);
        count += cursor_number(&runs);
        cursor_number(&runs);
    }
    return count;
}

uint64_t members_at(struct cursor runs, uint64_t index)
{
    while (cursor_left(&runs) > 0 && !runs.failed) {
        uint64_t first = cursor_number(&runs);
        uint64_t length = cursor_number(&runs);
        uint64_t stride = zigzag_decode(cursor_number(&runs));
        if (index < length)
            return first + index * stride;
        index -= length;
    }
    return UINT64_MAX;
}
