#include "profile/file_totals.h"

#include "profile/format.h"

#define NO_HANDLE UINT32_MAX

struct file_use {
    uint64_t handle, action, calls, bytes, ticks;
};

static uint64_t number_of(const void *bytes)
{
    struct file_key key;
    memcpy(&key, bytes, sizeof key);
    return (uint64_t)key.handle << 32 | (uint64_t)key.action << 16 | key.size_class;
}

struct keyed_ledger file_totals_empty(void)
{
    return keyed_ledger_of(FILE_COLUMNS, sizeof(struct file_key), number_of);
}

/* The calls of a run share a size class, so their mean lies in it too. */
static bool add(struct keyed_ledger *totals, size_t layer, struct file_use use)
{
    struct file_key key = {(uint32_t)use.handle, (uint16_t)use.action,
                           (uint16_t)size_class_of(use.bytes / MAX_OF(use.calls, UINT64_C(1)))};
    if (keyed_ledger_is_full_for(totals, &key, FILE_KEYS_MAX))
        key.handle = NO_HANDLE;
    uint64_t *row = keyed_ledger_row(totals, &key, layer);
    if (!row)
        return false;
    row[FILE_CALLS] += use.calls;
    row[FILE_BYTES] += use.bytes;
    row[FILE_TICKS] += use.ticks;
    return true;
}

bool file_totals_note(struct keyed_ledger *totals, size_t layer, const struct record *record,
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
