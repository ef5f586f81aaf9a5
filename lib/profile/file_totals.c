#include "profile/file_totals.h"

#include "profile/format.h"

#define NO_HANDLE UINT32_MAX

struct file_use {
    uint64_t handle, action, calls, bytes, ticks;
};

struct file_totals file_totals_empty(void)
{
    return (struct file_totals){.keys.paged = true, .ledger = ledger_of(FILE_COLUMNS, 0)};
}

static size_t key_count(const struct file_totals *totals)
{
    return BUFFER_COUNT(&totals->keys, struct file_key);
}

static uint64_t number_of(struct file_key key)
{
    return (uint64_t)key.handle << 32 | (uint64_t)key.action << 16 | key.size_class;
}

/* The account plus one, or 0 when memory has run out. */
static uint64_t open_account(struct file_totals *totals, struct file_key key)
{
    uint64_t known = map_get(&totals->accounts, number_of(key));
    if (known)
        return known;
    buffer_append(&totals->keys, &key, sizeof key);
    return !totals->keys.failed && map_put(&totals->accounts, number_of(key), key_count(totals))
               ? key_count(totals)
               : 0;
}

/* The calls of a run share a size class, so their mean lies in it too. */
static bool add(struct file_totals *totals, size_t layer, struct file_use use)
{
    struct file_key key = {(uint32_t)use.handle, (uint16_t)use.action,
                           (uint16_t)size_class_of(use.bytes / MAX_OF(use.calls, UINT64_C(1)))};
    if (key_count(totals) >= FILE_KEYS_MAX && !map_get(&totals->accounts, number_of(key)))
        key.handle = NO_HANDLE;
    uint64_t account = open_account(totals, key);
    uint64_t *row = account ? ledger_row(&totals->ledger, (uint32_t)account - 1, layer) : NULL;
    if (!row)
        return false;
    row[FILE_CALLS] += use.calls;
    row[FILE_BYTES] += use.bytes;
    row[FILE_TICKS] += use.ticks;
    return true;
}

bool file_totals_note(struct file_totals *totals, size_t layer, const struct record *record,
                      uint64_t ticks)
{
    const struct io_done_record *done = &record->io_done;
    const struct io_run_record *run = &record->io_run;
    struct file_use use = {.action = ACTION_COUNT};
    if (record->kind == RECORD_IO_OPEN)
        use = (struct file_use){record->io_open.handle, ACTION_OPEN, 1, 0, ticks};
    else if (record->kind == RECORD_IO_CLOSE)
        use = (struct file_use){record->io_close.handle, ACTION_CLOSE, 1, 0, ticks};
    else if (record->kind == RECORD_IO_SEEK)
        use = (struct file_use){record->io_seek.handle, ACTION_SEEK, 1, 0, ticks};
    else if (record->kind == RECORD_IO_DONE)
        use = (struct file_use){done->handle, done->action - 1, 1, done->bytes, ticks};
    else if (record->kind == RECORD_IO_RUN)
        use = (struct file_use){run->handle, run->action, run->calls, run->bytes, run->ticks};
    return use.action >= ACTION_COUNT || add(totals, layer, use);
}

void file_totals_save(const struct file_totals *totals, size_t top_layer, struct buffer *out)
{
    buffer_put_bytes(out, totals->keys.data, totals->keys.size);
    ledger_save(&totals->ledger, top_layer, out);
}

/* The checkpoint of an earlier release ends before this part. */
bool file_totals_restore(struct file_totals *totals, size_t top_layer, struct cursor *in)
{
    if (cursor_left(in) == 0)
        return true;
    struct file_key key;
    for (struct cursor keys = cursor_bytes(in); cursor_left(&keys) >= sizeof key;
         keys.next += sizeof key) {
        memcpy(&key, keys.next, sizeof key);
        if (!open_account(totals, key))
            return false;
    }
    return ledger_restore(&totals->ledger, top_layer, key_count(totals), in);
}

void file_totals_release(struct file_totals *totals)
{
    buffer_release(&totals->keys);
    map_release(&totals->accounts);
    ledger_release(&totals->ledger);
}
