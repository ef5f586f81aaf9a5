#include "profile/sequences.h"

#include "profile/ledger.h"

enum {
    SEQUENCE_WIDTH = sizeof(struct sequence) / sizeof(uint64_t)
};

struct tag_sums tag_sums_of(uint64_t tag)
{
    return (struct tag_sums){1, tag, hash_mix(hash_mix(1, tag), 1)};
}

void tag_sums_add(struct tag_sums *sums, struct tag_sums more, uint64_t times)
{
    sums->count += more.count * times;
    sums->tags += more.tags * times;
    sums->hashes += more.hashes * times;
}

bool tag_sums_single(struct tag_sums difference, uint64_t *tag)
{
    bool is_negative = (int64_t)difference.count < 0;
    struct tag_sums left = {0};
    tag_sums_add(&left, difference, is_negative ? UINT64_MAX : 1);
    *tag = left.count > 0 ? left.tags / left.count : 0;
    tag_sums_add(&left, tag_sums_of(*tag), -left.count);
    return left.tags == 0 && left.hashes == 0;
}

static uint64_t key_of(struct sequence row)
{
    return hash_mix(hash_mix(1, row.comm << 2 | row.kind), row.peer << 8 | row.bucket);
}

static bool add(struct sequences *sequences, struct sequence more, uint64_t times)
{
    uint64_t key = key_of(more);
    uint64_t position = map_get(&sequences->positions, key);
    if (!position) {
        position = BUFFER_COUNT(&sequences->rows, struct sequence) + 1;
        if (position > sequences->limit) {
            sequences->has_overflowed = true;
            return true;
        }
        struct sequence *row = BUFFER_PUSH(&sequences->rows, struct sequence);
        if (!row || !map_put(&sequences->positions, key, position))
            return false;
        *row = (struct sequence){
            more.kind, more.comm, more.peer, more.bucket, sequences->has_overflowed, {0}};
    }
    struct sequence *row = &BUFFER_ITEMS(&sequences->rows, struct sequence)[position - 1];
    row->is_unsure |= more.is_unsure;
    tag_sums_add(&row->sums, more.sums, times);
    return true;
}

static struct sequence one(enum sequence_kind kind, uint64_t comm, uint64_t peer, uint64_t tag)
{
    return (struct sequence){kind, comm, peer, sequence_bucket(tag), false, tag_sums_of(tag)};
}

bool sequences_note(struct sequences *sequences, const struct record *record)
{
    const struct message_record *plain = &record->message;
    const struct requested_message_record *posted = &record->requested_message;
    const struct request_record *request = &record->request;
    switch (record->kind) {
    case RECORD_SEND:
        return add(sequences, one(SEQUENCE_SENDS, plain->comm, plain->peer, plain->tag), 1);
    case RECORD_RECEIVE:
        return add(sequences, one(SEQUENCE_RECEIVES, plain->comm, plain->peer, plain->tag), 1);
    case RECORD_SEND_REQUEST:
        return add(sequences, one(SEQUENCE_SENDS, posted->comm, posted->peer, posted->tag), 1);
    case RECORD_RECEIVE_DONE:
        return add(sequences, one(SEQUENCE_RECEIVES, posted->comm, posted->peer, posted->tag), 1);
    case RECORD_REQUEST_CANCELLED:
        return !request->comm ||
               add(sequences,
                   one(SEQUENCE_SENDS, request->comm - 1, request->peer - 2, request->tag - 2),
                   UINT64_MAX);
    case RECORD_COLLECTIVE:
        return add(sequences, one(SEQUENCE_COLLECTIVES, record->collective.comm, 0, 0), 1);
    case RECORD_COLLECTIVE_REQUEST:
        return !request->comm ||
               add(sequences, one(SEQUENCE_COLLECTIVES, request->comm - 1, 0, 0), 1);
    case RECORD_RMA_FENCE_BEGIN:
        return add(sequences, one(SEQUENCE_FENCES, record->rma.window, 0, 0), 1);
    default:
        return true;
    }
}

bool sequences_merge(struct sequences *sequences, const struct sequences *more)
{
    for (size_t i = 0; i < BUFFER_COUNT(&more->rows, struct sequence); i++)
        if (!add(sequences, BUFFER_ITEMS(&more->rows, struct sequence)[i], 1))
            return false;
    return true;
}

const struct sequence *sequences_find(const struct sequences *sequences, uint64_t kind,
                                      uint64_t comm)
{
    uint64_t position =
        map_get(&sequences->positions, key_of((struct sequence){.kind = kind, .comm = comm}));
    return position ? &BUFFER_ITEMS(&sequences->rows, struct sequence)[position - 1] : NULL;
}

void sequences_save(const struct sequences *sequences, struct buffer *out)
{
    size_t count = BUFFER_COUNT(&sequences->rows, struct sequence);
    buffer_put_number(out, count);
    for (size_t i = 0; i < count; i++)
        ledger_put_row(out, BUFFER_ITEMS(&sequences->rows, uint64_t) + i * SEQUENCE_WIDTH,
                       SEQUENCE_WIDTH);
    buffer_put_number(out, sequences->has_overflowed);
}

bool sequences_restore(struct sequences *sequences, struct cursor *in)
{
    for (uint64_t left = cursor_number(in); left > 0 && !in->failed; left--) {
        union {
            uint64_t numbers[SEQUENCE_WIDTH];
            struct sequence row;
        } saved = {{0}};
        ledger_take_row(in, saved.numbers, SEQUENCE_WIDTH);
        if (!add(sequences, saved.row, 1))
            return false;
    }
    sequences->has_overflowed |= cursor_number(in) != 0;
    return !in->failed;
}

void sequences_release(struct sequences *sequences)
{
    buffer_release(&sequences->rows);
    map_release(&sequences->positions);
}
