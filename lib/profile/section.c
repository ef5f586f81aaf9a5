#include "profile/section.h"

#include "base/utf8.h"
#include "replay/lookup.h"

static uint64_t since_origin(const struct section *section, uint64_t tick)
{
    return tick > section->origin ? tick - section->origin : 0;
}

void section_begin(struct section *section, uint32_t rank, const struct process_log *log)
{
    *section = (struct section){.rank = rank, .origin = log->clock.first_point.tick};
    size_t count = BUFFER_COUNT(&log->memory, struct memory_sample);
    size_t start = buffer_begin_bytes(&section->bytes);
    for (size_t i = 0; i < count; i++) {
        const struct memory_sample *sample = &BUFFER_ITEMS(&log->memory, struct memory_sample)[i];
        buffer_put_number(&section->bytes, since_origin(section, sample->tick));
        buffer_put_number(&section->bytes, sample->bytes);
    }
    buffer_end_bytes(&section->bytes, start);
}

static void put_region(struct section *section, uint32_t region)
{
    if (!map_get(&section->places, region)) {
        buffer_append(&section->regions, &region, sizeof region);
        section->bytes.failed |=
            section->regions.failed ||
            !map_put(&section->places, region, BUFFER_COUNT(&section->regions, uint32_t));
    }
    buffer_put_number(&section->bytes, map_get(&section->places, region) - 1);
}

static void put_counters(struct buffer *out, const struct whole_profile *profile)
{
    const struct fold *fold = &profile->fold;
    uint32_t ids[COUNTERS_PER_SET_MAX];
    size_t known = process_log_counters(profile->log, fold->counter_set, ids);
    buffer_put_number(out, fold->counter_count);
    for (size_t i = 0; i < fold->counter_count; i++) {
        struct counter_facts counter = lookup_counter(profile->log, i < known ? ids[i] : 0);
        size_t start = buffer_begin_bytes(out);
        utf8_append_valid(out, counter.name);
        buffer_end_bytes(out, start);
        buffer_put_number(out, (counter.flags & COUNTER_INSTANT) |
                                   (fold->reals >> i & 1 ? COUNTER_DOUBLE : 0));
    }
}

static bool put_paths(struct section *section, struct whole_profile *profile)
{
    const struct fold *fold = &profile->fold;
    buffer_put_number(&section->bytes, fold_path_count(fold) - 1);
    for (size_t path = 1; path < fold_path_count(fold); path++) {
        uint64_t row[COLUMN_COUNTERS + COUNTERS_PER_SET_MAX];
        const uint64_t *sums = whole_row(profile, path);
        if (!sums)
            return false;
        memcpy(row, sums, fold->calls.width * sizeof *row);
        if (row[COLUMN_LEAST]) {
            row[COLUMN_LEAST] = ~row[COLUMN_LEAST];
            row[COLUMN_FIRST_ENTER] = since_origin(section, ~row[COLUMN_FIRST_ENTER]);
            row[COLUMN_LAST_LEAVE] = since_origin(section, row[COLUMN_LAST_LEAVE]);
        }
        buffer_put_number(&section->bytes, fold_path(fold, path)->parent);
        put_region(section, fold_path(fold, path)->region);
        ledger_put_row(&section->bytes, row, fold->calls.width);
    }
    return true;
}

static bool put_traffic(struct section *section, struct whole_profile *profile)
{
    struct traffic_table *table = &profile->fold.traffic;
    struct buffer *out = &section->bytes;
    uint32_t count = (uint32_t)BUFFER_COUNT(&table->totals.keys, struct traffic_key);
    buffer_put_number(out, count);
    for (uint32_t account = 0; account < count; account++) {
        struct traffic_key key = BUFFER_ITEMS(&table->totals.keys, struct traffic_key)[account];
        struct comm_facts comm = lookup_comm(profile->log, key.comm);
        uint32_t peer =
            key.peer == NO_PEER ? NO_RANK : comm_world_rank(&comm, key.peer, section->rank);
        const uint64_t *row = ledger_row(&table->totals.ledger, account, 0);
        if (!row)
            return false;
        put_region(section, key.region);
        buffer_put_number(out, key.kind);
        buffer_put_number(out, (uint32_t)(peer + 1));
        buffer_put_number(out, key.size_class);
        buffer_put_number(out, row[TRAFFIC_COUNT]);
        buffer_put_number(out, row[TRAFFIC_BYTES]);
    }
    return true;
}

/* A path is left empty where it is that of the row before. */
static bool put_files(struct buffer *out, struct whole_profile *profile)
{
    struct keyed_ledger *totals = &profile->fold.files;
    const struct file_key *keys = BUFFER_ITEMS(&totals->keys, struct file_key);
    uint32_t count = (uint32_t)BUFFER_COUNT(&totals->keys, struct file_key);
    buffer_put_number(out, count);
    for (uint32_t account = 0; account < count; account++) {
        const uint64_t *row = ledger_row(&totals->ledger, account, 0);
        if (!row)
            return false;
        bool repeats = account > 0 && keys[account].handle == keys[account - 1].handle;
        size_t start = buffer_begin_bytes(out);
        utf8_append_valid(out, repeats ? "" : lookup_path(profile->log, keys[account].handle));
        buffer_end_bytes(out, start);
        buffer_put_number(out, keys[account].action);
        for (size_t column = 0; column < FILE_COLUMNS; column++)
            buffer_put_number(out, row[column]);
    }
    return true;
}

bool section_add_thread(struct section *section, struct whole_profile *profile)
{
    if (profile->findings.first_tick > profile->last_tick)
        return true;
    struct buffer *out = &section->bytes;
    size_t start = buffer_begin_bytes(out);
    section->flags |= profile->fold.flags;
    buffer_put_number(out, profile->thread->thread);
    buffer_put_number(out, since_origin(section, profile->findings.first_tick));
    buffer_put_number(out, since_origin(section, profile->last_tick));
    buffer_put_number(out, profile->fold.spill_ticks);
    put_counters(out, profile);
    bool is_whole = put_paths(section, profile) && put_traffic(section, profile);
    shape_put_bins(&profile->fold.shape, out);
    is_whole = is_whole && put_files(out, profile);
    buffer_end_bytes(out, start);
    return is_whole && !out->failed;
}

void section_release(struct section *section)
{
    buffer_release(&section->regions);
    map_release(&section->places);
    buffer_release(&section->bytes);
}
