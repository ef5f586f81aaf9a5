#include "job/crew.h"

#include "base/compiler.h"

/* Messages travel in pieces, so a receiver without memory can still drain them. */
enum {
    PIECE_SIZE = 16 * 1024
};
#define FAILED_MESSAGE UINT64_MAX

const struct crew crew_of_one = {.rank = 0, .size = 1};

uint32_t crew_parent(const struct crew *crew)
{
    return crew->rank & (crew->rank - 1);
}

size_t crew_children(const struct crew *crew, uint32_t children[CREW_CHILDREN_MAX])
{
    size_t count = 0;
    for (uint64_t bit = 1; !(crew->rank & bit) && crew->rank + bit < crew->size; bit <<= 1)
        children[count++] = crew->rank + (uint32_t)bit;
    return count;
}

void crew_send(const struct crew *crew, uint32_t to, const struct buffer *message)
{
    uint64_t size = message->failed ? FAILED_MESSAGE : message->size;
    if (!crew->send(crew, to, &size, sizeof size) || message->failed)
        return;
    for (size_t done = 0; done < size; done += PIECE_SIZE)
        if (!crew->send(crew, to, message->data + done, MIN_OF(size - done, PIECE_SIZE)))
            return;
}

/* False if the sender cannot be reached. */
static bool receive(const struct crew *crew, uint32_t from, struct buffer *message)
{
    buffer_clear(message);
    uint64_t size = 0;
    bool arrived = crew->receive(crew, from, &size, sizeof size);
    for (size_t done = 0; arrived && size != FAILED_MESSAGE && done < size; done += PIECE_SIZE) {
        uint8_t piece[PIECE_SIZE];
        size_t length = MIN_OF(size - done, PIECE_SIZE);
        arrived = crew->receive(crew, from, piece, length);
        buffer_append(message, piece, length);
    }
    message->failed |= !arrived || size == FAILED_MESSAGE;
    return arrived;
}

void crew_receive(const struct crew *crew, uint32_t from, struct buffer *message)
{
    receive(crew, from, message);
}

void crew_reduce(const struct crew *crew, crew_merger *merge, crew_packer *pack, void *context)
{
    uint32_t children[CREW_CHILDREN_MAX];
    struct buffer message = {0};
    for (size_t i = 0, count = crew_children(crew, children); i < count; i++) {
        crew_receive(crew, children[i], &message);
        struct cursor cursor = cursor_over(message.data, message.size);
        cursor.failed = message.failed;
        merge(context, &cursor);
    }
    if (crew->rank > 0) {
        buffer_clear(&message);
        pack(context, &message);
        crew_send(crew, crew_parent(crew), &message);
    }
    buffer_release(&message);
}

/* A child's pieces end with an empty one. If it cannot be reached, they end with a failed one. */
void crew_collect(const struct crew *crew, bool (*next)(void *context, struct buffer *piece),
                  void (*take)(void *context, const struct buffer *piece), void *context)
{
    uint32_t children[CREW_CHILDREN_MAX];
    size_t count = crew_children(crew, children);
    struct buffer piece = {0};
    for (size_t source = 0; source <= count;) {
        buffer_clear(&piece);
        bool is_reached = source == 0 || receive(crew, children[source - 1], &piece);
        bool exists = source == 0 ? next(context, &piece) : piece.size > 0 || piece.failed;
        if (exists && crew->rank == 0)
            take(context, &piece);
        else if (exists)
            crew_send(crew, crew_parent(crew), &piece);
        source += !exists || !is_reached;
    }
    if (crew->rank > 0)
        crew_send(crew, crew_parent(crew), &(struct buffer){0});
    buffer_release(&piece);
}

bool crew_broadcast_bytes(const struct crew *crew, void *data, size_t size)
{
    bool arrived = crew->rank == 0 || crew->receive(crew, crew_parent(crew), data, size);
    uint32_t children[CREW_CHILDREN_MAX];
    for (size_t i = crew_children(crew, children); i-- > 0;)
        arrived &= crew->send(crew, children[i], data, size);
    return arrived;
}

void crew_broadcast(const struct crew *crew, struct buffer *message)
{
    if (crew->rank > 0)
        crew_receive(crew, crew_parent(crew), message);
    uint32_t children[CREW_CHILDREN_MAX];
    for (size_t i = crew_children(crew, children); i-- > 0;)
        crew_send(crew, children[i], message);
}

enum combination {
    MAXIMUM,
    SUM,
    UNION
};

static uint64_t combine(const struct crew *crew, uint64_t value, enum combination how)
{
    uint32_t children[CREW_CHILDREN_MAX];
    for (size_t i = 0, count = crew_children(crew, children); i < count; i++) {
        uint64_t theirs = 0;
        if (!crew->receive(crew, children[i], &theirs, sizeof theirs))
            theirs = UINT64_MAX;
        if (how == MAXIMUM)
            value = MAX_OF(value, theirs);
        else if (how == UNION)
            value |= theirs;
        else if (__builtin_add_overflow(value, theirs, &value))
            value = UINT64_MAX;
    }
    if (crew->rank > 0)
        crew->send(crew, crew_parent(crew), &value, sizeof value);
    return crew_broadcast_bytes(crew, &value, sizeof value) ? value : UINT64_MAX;
}

uint64_t crew_maximum(const struct crew *crew, uint64_t value)
{
    return combine(crew, value, MAXIMUM);
}

uint64_t crew_sum(const struct crew *crew, uint64_t value)
{
    return combine(crew, value, SUM);
}

uint64_t crew_union(const struct crew *crew, uint64_t bits)
{
    return combine(crew, bits, UNION);
}

bool crew_all(const struct crew *crew, bool condition)
{
    return crew_maximum(crew, !condition) == 0;
}
