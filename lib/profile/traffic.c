#include "profile/traffic.h"

struct traffic_table traffic_table_empty(void)
{
    return (struct traffic_table){.keys.paged = true, .ledger = ledger_of(TRAFFIC_WIDTH, 0)};
}

static size_t key_count(const struct traffic_table *table)
{
    return BUFFER_COUNT(&table->keys, struct traffic_key);
}

static uint64_t hash_of(struct traffic_key key)
{
    uint64_t call = (uint64_t)key.region << 32 | (uint64_t)key.kind << 16 | key.size_class;
    return hash_mix(hash_mix(1, call), (uint64_t)key.comm << 32 | key.peer);
}

/* The account plus one, or 0 when memory has run out. */
static uint64_t open_account(struct traffic_table *table, struct traffic_key key)
{
    uint64_t known = map_get(&table->accounts, hash_of(key));
    if (known)
        return known;
    buffer_append(&table->keys, &key, sizeof key);
    return !table->keys.failed && map_put(&table->accounts, hash_of(key), key_count(table))
               ? key_count(table)
               : 0;
}

static bool add(struct traffic_table *table, size_t layer, struct traffic_key key, uint64_t count,
                uint64_t bytes)
{
    if (key_count(table) >= TRAFFIC_KEYS_MAX && key.peer != NO_PEER &&
        !map_get(&table->accounts, hash_of(key))) {
        key.comm = 0;
        key.peer = NO_PEER;
        table->has_merged = true;
    }
    uint64_t account = open_account(table, key);
    uint64_t *row = account ? ledger_row(&table->ledger, (uint32_t)account - 1, layer) : NULL;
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
    for (size_t i = key_count(table); i-- > 0;) {
        struct traffic_key key = BUFFER_ITEMS(&table->keys, struct traffic_key)[i];
        if (hash_of(key) ==
            hash_of(key_of(TRAFFIC_SENT, key.region, send->comm - 1, send->peer - 2, send->bytes)))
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
    buffer_put_bytes(out, table->keys.data, table->keys.size);
    ledger_save(&table->ledger, top_layer, out);
}

bool traffic_restore(struct traffic_table *table, size_t top_layer, struct cursor *in)
{
    table->has_merged = cursor_number(in);
    struct traffic_key key;
    for (struct cursor keys = cursor_bytes(in); cursor_left(&keys) >= sizeof key;
         keys.next += sizeof key) {
        memcpy(&key, keys.next, sizeof key);
        if (!open_account(table, key))
            return false;
    }
    return ledger_restore(&table->ledger, top_layer, key_count(table), in);
}

void traffic_release(struct traffic_table *table)
{
    buffer_release(&table->keys);
    map_release(&table->accounts);
    ledger_release(&table->ledger);
}
