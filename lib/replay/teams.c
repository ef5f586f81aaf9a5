#include "replay/teams.h"

#include "journal/members.h"
#include "journal/stream_reader.h"
#include "replay/checkpoint.h"

#include <stdlib.h>

void saved_construct_put(struct buffer *out, const struct saved_construct *construct)
{
    const uint64_t fields[] = {construct->kind,       construct->team.key, construct->team.instance,
                               construct->team.index, construct->depth,    construct->tick};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        buffer_put_number(out, fields[i]);
}

bool saved_construct_take(struct cursor *list, struct saved_construct *construct)
{
    uint64_t *fields[] = {&construct->kind,       &construct->team.key, &construct->team.instance,
                          &construct->team.index, &construct->depth,    &construct->tick};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = cursor_number(list);
    return !list->failed;
}

void teams_read_entry(struct buffer *teams, struct cursor *fields)
{
    struct team_entry entry = {.key = cursor_number(fields)};
    entry.first_instance = cursor_number(fields);
    entry.parent_key = cursor_number(fields);
    entry.parent_instance = cursor_number(fields);
    entry.runs = cursor_bytes(fields);
    buffer_append(teams, &entry, sizeof entry);
}

static int compare(const void *a, const void *b)
{
    const struct team_entry *first = a;
    const struct team_entry *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->first_instance > second->first_instance) -
           (first->first_instance < second->first_instance);
}

static struct team_entry *entry_for(const struct buffer *teams, uint64_t key, uint64_t instance)
{
    struct team_entry *entries = BUFFER_ITEMS(teams, struct team_entry);
    const struct team_entry wanted = {.key = key, .first_instance = instance};
    size_t low = 0;
    for (size_t high = BUFFER_COUNT(teams, struct team_entry); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare(&entries[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && entries[low - 1].key == key ? &entries[low - 1] : NULL;
}

const struct team_entry *teams_find(const struct buffer *teams, uint64_t key, uint64_t instance)
{
    const struct team_entry *entry = entry_for(teams, key, instance);
    return entry && cursor_left(&entry->runs) > 0 ? entry : NULL;
}

struct membership {
    struct team_entry *led; /* NULL in a team where the thread is a worker */
};

static struct membership membership_in(const struct buffer *teams, const struct team_record *team)
{
    return (struct membership){team->index == 0 ? entry_for(teams, team->key, team->instance)
                                                : NULL};
}

static void note_recycled(struct buffer *teams, struct buffer *open, struct cursor constructs)
{
    buffer_clear(open);
    for (struct saved_construct saved; saved_construct_take(&constructs, &saved);) {
        struct membership membership = membership_in(teams, &saved.team);
        if (saved.kind == RECORD_TEAM_BEGIN)
            buffer_append(open, &membership, sizeof membership);
        else if (saved.kind == RECORD_TEAM_END && membership.led)
            membership.led->master_left_at = saved.tick & INT64_MAX;
    }
}

static void note_departures(struct buffer *teams, struct buffer *open, struct block block)
{
    struct raw_record raw;
    struct record record;
    while (block_next_record(&block, &raw)) {
        if (raw.kind == RECORD_TEAM_BEGIN && record_decode(&record, raw.kind, raw.fields)) {
            struct membership begun = membership_in(teams, &record.team);
            buffer_append(open, &begun, sizeof begun);
        } else if (raw.kind == RECORD_TEAM_END && open->size > 0) {
            open->size -= sizeof(struct membership);
            struct team_entry *led =
                BUFFER_ITEMS(open, struct membership)[BUFFER_COUNT(open, struct membership)].led;
            if (led)
                led->master_left_at = block.tick;
        }
    }
}

static void survey_master(struct buffer *teams, const char *directory,
                          const struct thread_snapshot *thread)
{
    struct buffer open = {0};
    struct stream_reader reader;
    struct block block;
    stream_reader_open(&reader, directory, thread);
    if (stream_reader_cross_gap(&reader))
        note_recycled(teams, &open, checkpoint_parts_of(thread).constructs);
    while (stream_reader_next(&reader, &block))
        note_departures(teams, &open, block);
    teams->failed |= open.failed;
    stream_reader_close(&reader);
    buffer_release(&open);
}

void teams_prepare(struct buffer *teams, const char *directory, const struct snapshot *snapshot)
{
    struct team_entry *entries = BUFFER_ITEMS(teams, struct team_entry);
    size_t count = BUFFER_COUNT(teams, struct team_entry);
    const struct thread_snapshot *threads =
        BUFFER_ITEMS(&snapshot->threads, struct thread_snapshot);
    size_t thread_count = BUFFER_COUNT(&snapshot->threads, struct thread_snapshot);
    if (count > 0)
        qsort(entries, count, sizeof *entries, compare);

    struct map masters = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t size = members_count(entries[i].runs);
        if (size == 0 || size > thread_count)
            entries[i].runs = cursor_over(NULL, 0);
        else if (size > 1)
            teams->failed |= !map_put(&masters, members_at(entries[i].runs, 0), 1);
    }
    for (size_t i = 0; i < thread_count; i++)
        if (map_get(&masters, threads[i].thread))
            survey_master(teams, directory, &threads[i]);
    map_release(&masters);
}
