#include "base/team.h"

#include "base/compiler.h"

/* Messages travel in pieces, so a receiver without memory can still drain them. */
enum {
    PIECE_SIZE = 16 * 1024
};
#define FAILED_MESSAGE UINT64_MAX

const struct team team_of_one = {.rank = 0, .size = 1};

uint32_t team_parent(const struct team *team)
{
    return team->rank & (team->rank - 1);
}

size_t team_children(const struct team *team, uint32_t children[TEAM_CHILDREN_MAX])
{
    size_t count = 0;
    for (uint64_t bit = 1; !(team->rank & bit) && team->rank + bit < team->size; bit <<= 1)
        children[count++] = team->rank + (uint32_t)bit;
    return count;
}

void team_send(const struct team *team, uint32_t to, const struct buffer *message)
{
    uint64_t size = message->failed ? FAILED_MESSAGE : message->size;
    if (!team->send(team, to, &size, sizeof size) || message->failed)
        return;
    for (size_t done = 0; done < size; done += PIECE_SIZE)
        if (!team->send(team, to, message->data + done, MIN_OF(size - done, PIECE_SIZE)))
            return;
}

void team_receive(const struct team *team, uint32_t from, struct buffer *message)
{
    buffer_clear(message);
    uint64_t size = 0;
    bool arrived = team->receive(team, from, &size, sizeof size) && size != FAILED_MESSAGE;
    for (size_t done = 0; arrived && done < size; done += PIECE_SIZE) {
        uint8_t piece[PIECE_SIZE];
        size_t length = MIN_OF(size - done, PIECE_SIZE);
        arrived = team->receive(team, from, piece, length);
        buffer_append(message, piece, length);
    }
    message->failed |= !arrived;
}

void team_reduce(const struct team *team, team_merger *merge, team_packer *pack, void *context)
{
    uint32_t children[TEAM_CHILDREN_MAX];
    struct buffer message = {0};
    for (size_t i = 0, count = team_children(team, children); i < count; i++) {
        team_receive(team, children[i], &message);
        struct cursor cursor = cursor_over(message.data, message.size);
        cursor.failed = message.failed;
        merge(context, &cursor);
    }
    if (team->rank > 0) {
        buffer_clear(&message);
        pack(context, &message);
        team_send(team, team_parent(team), &message);
    }
    buffer_release(&message);
}

bool team_broadcast_bytes(const struct team *team, void *data, size_t size)
{
    bool arrived = team->rank == 0 || team->receive(team, team_parent(team), data, size);
    uint32_t children[TEAM_CHILDREN_MAX];
    for (size_t i = team_children(team, children); i-- > 0;)
        arrived &= team->send(team, children[i], data, size);
    return arrived;
}

void team_broadcast(const struct team *team, struct buffer *message)
{
    if (team->rank > 0)
        team_receive(team, team_parent(team), message);
    uint32_t children[TEAM_CHILDREN_MAX];
    for (size_t i = team_children(team, children); i-- > 0;)
        team_send(team, children[i], message);
}

static uint64_t combine(const struct team *team, uint64_t value, bool add)
{
    uint32_t children[TEAM_CHILDREN_MAX];
    for (size_t i = 0, count = team_children(team, children); i < count; i++) {
        uint64_t theirs = 0;
        if (!team->receive(team, children[i], &theirs, sizeof theirs))
            theirs = UINT64_MAX;
        if (!add)
            value = MAX_OF(value, theirs);
        else if (__builtin_add_overflow(value, theirs, &value))
            value = UINT64_MAX;
    }
    if (team->rank > 0)
        team->send(team, team_parent(team), &value, sizeof value);
    return team_broadcast_bytes(team, &value, sizeof value) ? value : UINT64_MAX;
}

uint64_t team_maximum(const struct team *team, uint64_t value)
{
    return combine(team, value, false);
}

uint64_t team_sum(const struct team *team, uint64_t value)
{
    return combine(team, value, true);
}

bool team_all(const struct team *team, bool condition)
{
    return team_maximum(team, !condition) == 0;
}
