#include "profile/traffic.h"

static uint64_t hash_of(const void *bytes)
{
    struct traffic_key key;
    memcpy(&key, bytes, sizeof key);
    uint64_t call = (uint64_t)key.region << 32 | (uint64_t)key.kind << 16 | key.size_class;
    return hash_mix(hash_mix(1, call), (uint64_t)key.comm << 32 | key.peer);
}

struct traffic_table traffic_table_empty(void)
{
    return (struct traffic_table){
        .totals = keyed_ledger_of(TRAFFIC_WIDTH, sizeof(struct traffic_key), hash_of)};
}

static bool add(struct traffic_table *table, size_t layer, struct traffic_key key, uint64_t count,
                uint64_t bytes)
{
    if (key.peer != NO_PEER && keyed_ledger_is_full_for(&table->totals, &key, TRAFFIC_KEYS_MAX)) {
        key.comm = 0;
        key.peer = NO_PEER;
        table->has_merged = true;
    }
    uint64_t *row = keyed_ledger_row(&table->totals, &key, layer);
    if (!row)
        return false;
    row[TRAFFIC_COUNT] += count;
    row[TRAFFIC_BYTES] += bytes;
    return true;
}

static struct traffic_key key_of(enum traffic_kind kind, uint32_t call, uint64_t comm,
                                 uint64_t peer, uint64_t bytes)
{
    return (struct traffic_key){call, (uint32_t)comm, (uint32_t)peer, (uint16_t)kind,
                                (uint16_t)size_class_of(bytes)};
}

/* The call that posted it is not known here, so the newest such account stands for it. */
static bool take_back_send(struct traffic_table *table, size_t layer,
                           const struct request_record *send)
{
    for (size_t i = keyed_ledger_count(&table->totals); i-- > 0;) {
        struct traffic_key key = BUFFER_ITEMS(&table->totals.keys, struct traffic_key)[i];
        struct traffic_key wanted =
            key_of(TRAFFIC_SENT, key.region, send->comm - 1, send->peer - 2, send->bytes);
        if (hash_of(&key) == hash_of(&wanted))
            return add(table, layer, key, UINT64_MAX, -send->bytes);
    }
    return true;
}

bool traffic_note(struct traffic_table *table, size_t layer, uint32_t call,
                  const struct record *record)
{
    const struct requested_message_record *posted = &record->requested_message;
    struct message_record message = {0, NO_PEER, 0, 0};
    enum traffic_kind kind = TRAFFIC_COLLECTIVE;
    switch (record->kind) {
    case RECORD_SEND:
    case RECORD_RECEIVE:
        kind = record->kind == RECORD_SEND ? TRAFFIC_SENT : TRAFFIC_RECEIVED;
        message = record->message;
        break;
    case RECORD_SEND_REQUEST:
    case RECORD_RECEIVE_DONE:
        kind = record->kind == RECORD_SEND_REQUEST ? TRAFFIC_SENT : TRAFFIC_RECEIVED;
        message = (struct message_record){posted->comm, posted->peer, posted->tag, posted->bytes};
        break;
    case RECORD_COLLECTIVE:
        message.bytes = record->collective.sent;
        break;
    case RECORD_COLLECTIVE_DONE:
        message.bytes = record->requested_collective.sent;
        break;
    case RECORD_REQUEST_CANCELLED:
        return !record->request.comm || take_back_send(table, layer, &record->request);
    default:
        return true;
    }
    return add(table, layer, key_of(kind, call, message.comm, message.peer, message.bytes), 1,
               message.bytes);
}

bool traffic_note_polls(struct traffic_table *table, size_t layer, uint32_t call, uint64_t count)
{
    return add(table, layer, key_of(TRAFFIC_FAILED_POLL, call, 0, NO_PEER, 0), count, 0);
}

void traffic_save(const struct traffic_table *table, size_t top_layer, struct buffer *out)
{
    buffer_put_number(out, table->has_merged);
    keyed_ledger_save(&table->totals, top_layer, out);
}

bool traffic_restore(struct traffic_table *table, size_t top_layer, struct cursor *in)
{
    table->has_merged = cursor_number(in);
    return keyed_ledger_restore(&table->totals, top_layer, in);
}
