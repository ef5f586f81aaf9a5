#include "pairing/channels.h"

#include "replay/edits.h"
#include "replay/lookup.h"

#include <stdlib.h>

enum {
    CHANNELS_IN_JOB = 1 << 18,
    FEWEST_CHANNELS = 4096
};

/* The first or the last few exchanges of a channel, which come in no particular order. */
struct extremes {
    uint64_t wanted;
    struct buffer exchanges;
};

struct channel {
    struct channel_name name;
    uint64_t present, certain;
    struct exchange latest;
    struct exchange doubt; /* the earliest, or one without a spot */
    struct claim claim;
    struct extremes earliest_to_drop, latest_to_drop;
};

struct pass {
    struct exchange_visitor visitor; /* comes first */
    struct channels *channels;
    struct buffer doubts; /* of struct exchange */
    struct map *edits;
    bool is_over_limit;
    bool failed;
};

struct channels channels_of(uint32_t rank, uint32_t process_count)
{
    return (struct channels){.rank = rank,
                             .limit =
                                 MAX_OF(CHANNELS_IN_JOB / process_count, (uint32_t)FEWEST_CHANNELS),
                             .totals.limit = SIZE_MAX};
}

static size_t count_of(const struct channels *channels)
{
    return BUFFER_COUNT(&channels->list, struct channel);
}

static struct channel *channel_at(const struct channels *channels, size_t index)
{
    return &BUFFER_ITEMS(&channels->list, struct channel)[index];
}

static uint64_t key_of(const struct channel_name *name)
{
    return hash_mix(
        hash_mix(hash_mix(1, name->comm << 4 | name->part << 2 | name->kind), name->peer),
        name->tag);
}

static struct channel *find(const struct channels *channels, const struct channel_name *name)
{
    uint64_t position = map_get(&channels->positions, key_of(name));
    return position ? channel_at(channels, position - 1) : NULL;
}

static struct channel *add(struct pass *pass, const struct channel_name *name)
{
    struct channels *channels = pass->channels;
    if (channels->counts[name->part] >= channels->limit) {
        pass->is_over_limit = true;
        return NULL;
    }
    channels->counts[name->part]++;
    struct channel *channel = BUFFER_PUSH(&channels->list, struct channel);
    pass->failed |= !channel || !map_put(&channels->positions, key_of(name), count_of(channels));
    if (channel)
        channel->name = *name;
    return channel;
}

static void count(struct exchange_visitor *visitor, const struct exchange *exchange)
{
    struct pass *pass = (struct pass *)visitor;
    struct channel *channel = find(pass->channels, &exchange->channel);
    channel = channel ? channel : add(pass, &exchange->channel);
    if (!channel)
        return;
    channel->present++;
    channel->certain +=
        !channel->doubt.start.offset || exchange_order(exchange, &channel->doubt) < 0;
    if (exchange_order(exchange, &channel->latest) > 0)
        channel->latest = *exchange;
}

static void note_doubt(struct exchange_visitor *visitor, const struct exchange *exchange)
{
    buffer_append(&((struct pass *)visitor)->doubts, exchange, sizeof *exchange);
}

/* True if it comes before something that the channel has counted as certain. */
static bool cast_doubt(struct channel *channel, const struct exchange *doubt)
{
    const struct channel_name *name = &channel->name;
    const struct channel_name *pattern = &doubt->channel;
    if (pattern->kind != name->kind || pattern->part != name->part || pattern->comm != name->comm ||
        (pattern->peer != ANY && pattern->peer != name->peer) ||
        (pattern->tag != ANY && pattern->tag != name->tag) ||
        exchange_order(doubt, &channel->latest) > 0)
        return false;
    if (!channel->doubt.start.offset || exchange_order(doubt, &channel->doubt) < 0)
        channel->doubt = *doubt;
    return true;
}

/* Doubts are known only at the end of a walk, and seldom matter. Those that do take a second. */
static bool count_all(struct pass *pass, const struct process_log *log)
{
    struct channels *channels = pass->channels;
    bool is_whole = exchanges_walk(log, &pass->visitor) && !pass->doubts.failed;
    bool matter = false;
    for (size_t i = 0; i < BUFFER_COUNT(&pass->doubts, struct exchange); i++)
        for (size_t j = 0; j < count_of(channels); j++)
            matter |= cast_doubt(channel_at(channels, j),
                                 &BUFFER_ITEMS(&pass->doubts, struct exchange)[i]);
    buffer_release(&pass->doubts);
    if (!is_whole || !matter)
        return is_whole;
    for (size_t j = 0; j < count_of(channels); j++)
        channel_at(channels, j)->present = channel_at(channels, j)->certain = 0;
    pass->visitor.doubt = NULL;
    return exchanges_walk(log, &pass->visitor);
}

static struct claim claim_on(const struct channels *channels, const struct process_log *log,
                             uint64_t kind, uint64_t id, uint64_t member)
{
    struct comm_facts comm =
        kind == SEQUENCE_FENCES ? lookup_window(log, id) : lookup_comm(log, id);
    struct claim claim = {.comm_key = comm.key, .kind = (uint32_t)kind, .claimants = 1};
    if (kind >= SEQUENCE_COLLECTIVES) {
        claim.members = comm_size(&comm);
        claim.from = claim.members > 1 ? NO_RANK : channels->rank;
        claim.to = NO_RANK;
        claim.bucket = UINT32_MAX >> 1; /* which no tag has */
        return claim;
    }
    uint32_t peer = comm_world_rank(&comm, member, channels->rank);
    claim.from = kind == SEQUENCE_SENDS ? channels->rank : peer;
    claim.to = kind == SEQUENCE_SENDS ? peer : channels->rank;
    return claim;
}

static struct claim range_of(const struct channels *channels, const struct process_log *log,
                             const struct channel *channel)
{
    const struct channel_name *name = &channel->name;
    struct claim claim = claim_on(channels, log, name->kind, name->comm, name->peer);
    claim.is_range = true;
    claim.tag = name->tag;
    claim.part = (uint32_t)name->part;
    claim.present = channel->present;
    claim.first = name->part == PART_TAIL ? -(int64_t)channel->present : 0;
    bool is_sure = true;
    if (name->kind < SEQUENCE_COLLECTIVES) {
        claim.bucket = sequence_bucket(name->tag);
    } else if (name->part == PART_TAIL) {
        const struct sequence *total = sequences_find(&channels->totals, name->kind, name->comm);
        is_sure = total && !total->is_unsure;
        claim.first += is_sure ? (int64_t)total->sums.count : 0;
    }
    claim.end = claim.first + (is_sure ? (int64_t)channel->certain : 0);
    return claim;
}

bool channels_claim(struct channels *channels, const struct process_log *log, struct claims *claims)
{
    struct pass pass = {.visitor = {.take = count, .doubt = note_doubt}, .channels = channels};
    if (!count_all(&pass, log) || pass.failed)
        return false;
    claims->has_doubts |= pass.is_over_limit;
    for (size_t i = 0; i < count_of(channels); i++) {
        struct channel *channel = channel_at(channels, i);
        channel->claim = range_of(channels, log, channel);
        buffer_append(&claims->open, &channel->claim, sizeof channel->claim);
    }
    for (size_t i = 0; i < BUFFER_COUNT(&channels->totals.rows, struct sequence); i++) {
        const struct sequence *total = &BUFFER_ITEMS(&channels->totals.rows, struct sequence)[i];
        struct claim claim = claim_on(channels, log, total->kind, total->comm, total->peer);
        claim.bucket = (uint32_t)total->bucket;
        claim.sums = total->sums;
        claim.is_unsure = total->is_unsure;
        if (total->kind < SEQUENCE_COLLECTIVES)
            buffer_append(&claims->open, &claim, sizeof claim);
    }
    sequences_release(&channels->totals);
    return !claims->open.failed;
}

static void edit(struct pass *pass, struct spot spot, enum edit change)
{
    if (spot.offset)
        pass->failed |= !edits_add(pass->edits, spot.thread, spot.offset, change);
}

static void drop_record(struct exchange_visitor *visitor, struct spot spot)
{
    edit((struct pass *)visitor, spot, EDIT_DROP);
}

static void drop_exchange(struct pass *pass, const struct exchange *exchange)
{
    edit(pass, exchange->start, EDIT_DROP);
    edit(pass, exchange->end, EDIT_DROP);
}

static int earliest_first(const void *a, const void *b)
{
    return exchange_order(a, b);
}

static int latest_first(const void *a, const void *b)
{
    return exchange_order(b, a);
}

static void trim(struct extremes *extremes, int (*order)(const void *, const void *))
{
    size_t size = BUFFER_COUNT(&extremes->exchanges, struct exchange);
    if (size > extremes->wanted) {
        qsort(extremes->exchanges.data, size, sizeof(struct exchange), order);
        extremes->exchanges.size = extremes->wanted * sizeof(struct exchange);
    }
}

static void consider(struct extremes *extremes, const struct exchange *exchange,
                     int (*order)(const void *, const void *))
{
    if (extremes->wanted == 0)
        return;
    buffer_append(&extremes->exchanges, exchange, sizeof *exchange);
    if (BUFFER_COUNT(&extremes->exchanges, struct exchange) > 2 * extremes->wanted)
        trim(extremes, order);
}

static void drop_extremes(struct pass *pass, struct extremes *extremes,
                          int (*order)(const void *, const void *))
{
    trim(extremes, order);
    for (size_t i = 0; i < BUFFER_COUNT(&extremes->exchanges, struct exchange); i++)
        drop_exchange(pass, &BUFFER_ITEMS(&extremes->exchanges, struct exchange)[i]);
    pass->failed |= extremes->exchanges.failed;
    buffer_release(&extremes->exchanges);
}

static void choose(struct exchange_visitor *visitor, const struct exchange *exchange)
{
    struct pass *pass = (struct pass *)visitor;
    struct channel *channel = find(pass->channels, &exchange->channel);
    if (!channel || channel->claim.end <= channel->claim.first) {
        drop_exchange(pass, exchange);
        return;
    }
    if (exchange->lacks_end)
        edit(pass, exchange->start, EDIT_UNPOST);
    consider(&channel->earliest_to_drop, exchange, earliest_first);
    consider(&channel->latest_to_drop, exchange, latest_first);
}

bool channels_edit(struct channels *channels, struct process_log *log, const struct claims *claims)
{
    struct pass pass = {.visitor = {.take = choose, .drop = drop_record},
                        .channels = channels,
                        .edits = &log->edits};
    for (size_t i = 0; i < count_of(channels); i++) {
        struct channel *channel = channel_at(channels, i);
        int64_t first = channel->claim.first;
        claims_apply(claims, &channel->claim);
        channel->earliest_to_drop.wanted = (uint64_t)(channel->claim.first - first);
        channel->latest_to_drop.wanted = channel->present - (uint64_t)(channel->claim.end - first);
    }
    bool is_whole = exchanges_walk(log, &pass.visitor);
    for (size_t i = 0; i < count_of(channels); i++) {
        drop_extremes(&pass, &channel_at(channels, i)->earliest_to_drop, earliest_first);
        drop_extremes(&pass, &channel_at(channels, i)->latest_to_drop, latest_first);
    }
    return is_whole && !pass.failed;
}

void channels_release(struct channels *channels)
{
    buffer_release(&channels->list);
    map_release(&channels->positions);
    sequences_release(&channels->totals);
}
