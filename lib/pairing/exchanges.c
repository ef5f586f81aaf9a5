#include "pairing/exchanges.h"

#include "replay/replay.h"

#include <stdlib.h>

/* The start or the end of a request or a fence. */
struct half {
    uint64_t id;
    enum record_kind kind;
    bool is_start;
    struct exchange exchange; /* as far as this record tells. Its `start` is the record's spot */
};

struct walk {
    struct consumer consumer; /* comes first */
    struct exchange_visitor *visitor;
    struct gap gap;
    uint32_t thread;
    struct buffer open; /* of struct half: this thread's starts */
    struct map positions;
    struct buffer loose; /* of struct half: those whose other half may be on another thread */
};

static void drop(const struct walk *walk, const struct half *half)
{
    if (half && walk->visitor->drop)
        walk->visitor->drop(walk->visitor, half->exchange.start);
}

static void settle_without_end(const struct walk *walk, const struct half *start)
{
    struct exchange exchange = start->exchange;
    exchange.lacks_end = true;
    bool is_send = exchange.channel.kind == SEQUENCE_SENDS;
    if (!is_send)
        drop(walk, start);
    if (exchange.channel.comm == ANY)
        return;
    if (!is_send && walk->visitor->doubt)
        walk->visitor->doubt(walk->visitor, &exchange);
    if (exchange.channel.kind != SEQUENCE_RECEIVES)
        walk->visitor->take(walk->visitor, &exchange);
}

/* Either may be NULL. */
static void settle(const struct walk *walk, const struct half *start, const struct half *end)
{
    bool is_whole = start && end && start->exchange.channel.part == end->exchange.channel.part;
    bool is_cancelled = end && end->kind == RECORD_REQUEST_CANCELLED;
    if (!is_whole) {
        drop(walk, end);
        if (is_cancelled)
            drop(walk, start);
        else if (start)
            settle_without_end(walk, start);
    } else if (!is_cancelled) {
        struct exchange exchange = start->exchange;
        exchange.end = end->exchange.start;
        if (end->kind != RECORD_SEND_DONE)
            exchange.channel = end->exchange.channel;
        walk->visitor->take(walk->visitor, &exchange);
    }
}

static bool take_open(struct walk *walk, uint64_t id, struct half *start)
{
    uint64_t position = map_get(&walk->positions, id);
    if (!position)
        return false;
    struct half *open = BUFFER_ITEMS(&walk->open, struct half);
    *start = open[position - 1];
    walk->open.size -= sizeof *open;
    open[position - 1] = open[BUFFER_COUNT(&walk->open, struct half)];
    map_put(&walk->positions, open[position - 1].id, position);
    map_remove(&walk->positions, id);
    return true;
}

static void note_half(struct walk *walk, const struct half *half)
{
    struct half start;
    bool is_open = take_open(walk, half->id, &start);
    if (!half->is_start && is_open)
        settle(walk, &start, half);
    else if (!half->is_start || is_open)
        buffer_append(&walk->loose, is_open ? &start : half, sizeof *half);
    if (half->is_start) {
        buffer_append(&walk->open, half, sizeof *half);
        walk->consumer.failed |=
            walk->open.failed ||
            !map_put(&walk->positions, half->id, BUFFER_COUNT(&walk->open, struct half));
    }
}

static enum part part_at(struct gap gap, uint64_t tick)
{
    if (gap.to == 0 || tick <= gap.from)
        return PART_HEAD;
    return tick > gap.to ? PART_TAIL : PART_GAP;
}

static struct half half_of(uint64_t id, bool is_start, enum sequence_kind kind, uint64_t comm,
                           uint64_t peer, uint64_t tag)
{
    return (struct half){
        .id = id, .is_start = is_start, .exchange.channel = {kind, 0, comm, peer, tag}};
}

/* A record that is whole by itself has the id 0. False if it is no part of an exchange. */
static bool describe(const struct walk *walk, const struct record *record, struct half *half)
{
    const struct message_record *plain = &record->message;
    const struct requested_message_record *posted = &record->requested_message;
    const struct request_record *request = &record->request;
    switch (record->kind) {
    case RECORD_SEND:
    case RECORD_RECEIVE:
        *half = half_of(0, true, record->kind == RECORD_SEND ? SEQUENCE_SENDS : SEQUENCE_RECEIVES,
                        plain->comm, plain->peer, plain->tag);
        return true;
    case RECORD_COLLECTIVE:
        *half = half_of(0, true, SEQUENCE_COLLECTIVES, record->collective.comm, 0, 0);
        return true;
    case RECORD_SEND_REQUEST:
        *half =
            half_of(posted->request, true, SEQUENCE_SENDS, posted->comm, posted->peer, posted->tag);
        return true;
    case RECORD_RECEIVE_REQUEST:
        *half = half_of(request->id, true, SEQUENCE_RECEIVES, request->comm - 1, request->peer - 2,
                        request->tag - 2);
        return true;
    case RECORD_COLLECTIVE_REQUEST:
        *half = half_of(request->id, true, SEQUENCE_COLLECTIVES, request->comm - 1, 0, 0);
        return true;
    case RECORD_SEND_DONE:
    case RECORD_REQUEST_CANCELLED:
        *half = half_of(request->id, false, SEQUENCE_SENDS, ANY, ANY, ANY);
        return true;
    case RECORD_RECEIVE_DONE:
        *half = half_of(posted->request, false, SEQUENCE_RECEIVES, posted->comm, posted->peer,
                        posted->tag);
        return true;
    case RECORD_COLLECTIVE_DONE:
        *half = half_of(record->requested_collective.request, false, SEQUENCE_COLLECTIVES,
                        record->requested_collective.comm, 0, 0);
        return true;
    case RECORD_RMA_FENCE_BEGIN:
    case RECORD_RMA_FENCE_END:
        *half = half_of(~(uint64_t)walk->thread, record->kind == RECORD_RMA_FENCE_BEGIN,
                        SEQUENCE_FENCES, record->rma.window, 0, 0);
        return true;
    default:
        return false;
    }
}

static void on_record(struct consumer *consumer, const struct record *record)
{
    struct walk *walk = (struct walk *)consumer;
    enum part part = part_at(walk->gap, consumer->now.tick);
    struct half half;
    if (part == PART_GAP || !describe(walk, record, &half))
        return;
    half.kind = record->kind;
    half.exchange.channel.part = part;
    half.exchange.tick = consumer->now.tick;
    half.exchange.start = (struct spot){walk->thread, consumer->now.offset};
    if (half.id == 0)
        walk->visitor->take(walk->visitor, &half.exchange);
    else
        note_half(walk, &half);
}

static int ignore_boundary(struct consumer *consumer, uint32_t region, unsigned marks)
{
    (void)consumer, (void)region, (void)marks;
    return 0;
}

static int by_id_and_time(const void *a, const void *b)
{
    const struct half *first = a;
    const struct half *second = b;
    if (first->id != second->id)
        return first->id < second->id ? -1 : 1;
    return exchange_order(&first->exchange, &second->exchange);
}

static void settle_loose(struct walk *walk)
{
    struct half *halves = BUFFER_ITEMS(&walk->loose, struct half);
    size_t count = BUFFER_COUNT(&walk->loose, struct half);
    if (count > 0)
        qsort(halves, count, sizeof *halves, by_id_and_time);
    for (size_t i = 0; i < count; i++) {
        const struct half *half = &halves[i];
        if (!half->is_start)
            settle(walk, NULL, half);
        else if (i + 1 < count && half[1].id == half->id && !half[1].is_start)
            settle(walk, half, &halves[++i]);
        else
            settle(walk, half, NULL);
    }
}

bool exchanges_walk(const struct process_log *log, struct exchange_visitor *visitor)
{
    struct walk walk = {.visitor = visitor, .gap = log->gap};
    for (size_t i = 0; i < process_log_thread_count(log) && !walk.consumer.failed; i++) {
        walk.thread = process_log_thread(log, i)->thread;
        walk.consumer = (struct consumer){
            .enter = ignore_boundary, .leave = ignore_boundary, .record = on_record};
        int read_error =
            replay_as_recorded(log, process_log_thread(log, i), &walk.consumer).read_error;
        walk.consumer.failed |= read_error && !log->survives_read_errors;
        buffer_append(&walk.loose, walk.open.data, walk.open.size);
        buffer_clear(&walk.open);
        map_release(&walk.positions);
    }
    bool is_whole = !walk.consumer.failed && !walk.loose.failed;
    if (is_whole)
        settle_loose(&walk);
    buffer_release(&walk.open);
    buffer_release(&walk.loose);
    return is_whole;
}
