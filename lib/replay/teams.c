#include "replay/teams.h"

#include "journal/members.h"
#include "journal/stream_reader.h"

#include <stdlib.h>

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

static void note_departures(struct buffer *teams, struct buffer *open, struct block block)
{
    struct raw_record raw;
    struct record record;
    while (block_next_record(&block, &raw)) {
        if (raw.kind == RECORD_TEAM_BEGIN && record_decode(&record, raw.kind, raw.fields)) {
            struct membership begun = {record.team.index == 0
                                           ? entry_for(teams, record.team.key, record.team.instance)
                                           : NULL};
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
