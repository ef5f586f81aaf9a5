#include "record/samples.h"

#include "base/guard.h"
#include "base/map.h"
#include "base/notice.h"
#include "base/settings.h"
#include "counters/counters.h"
#include "journal/journal.h"

/* Threads with the same counters share their definitions. Ids start at 1; set 0 is empty. */
struct known {
    struct map ids;
    uint32_t count;
};
static struct known known_counters, known_sets;

void samples_forget_definitions(void)
{
    map_release(&known_counters.ids);
    map_release(&known_sets.ids);
    known_counters.count = known_sets.count = 0;
}

static uint32_t id_of(struct known *known, uint64_t key, bool *is_new)
{
    uint32_t id = (uint32_t)map_get(&known->ids, key);
    *is_new = id == 0;
    if (*is_new) {
        id = ++known->count;
        map_put(&known->ids, key, id);
    }
    return id;
}

static uint32_t log_counter(const struct counter *counter, bool even_if_known)
{
    bool is_new;
    uint64_t key = hash_mix(hash_text(counter->name), hash_text(counter->description));
    uint32_t id = id_of(&known_counters, key, &is_new);
    if (is_new || even_if_known) {
        struct buffer *entry = journal_entry(ENTRY_COUNTER);
        buffer_put_number(entry, id);
        buffer_put_text(entry, counter->name);
        buffer_put_text(entry, counter->description);
        buffer_put_text(entry, counter->unit);
        buffer_put_number(entry, counter->source);
        buffer_put_number(entry, counter->flags);
        journal_entry_commit();
    }
    return id;
}

void samples_log_definitions(struct recorder *recorder)
{
    const struct counters *counters = recorder->counters;
    recorder->counter_set = 0;
    if (!counters)
        return;
    uint64_t numbers[1 + COUNTERS_PER_SET_MAX];
    for (size_t i = 0; i < counters->count; i++)
        numbers[1 + i] = log_counter(&counters->list[i], false);
    bool is_new;
    recorder->counter_set =
        id_of(&known_sets, hash_bytes(numbers + 1, counters->count * sizeof numbers[0]), &is_new);
    numbers[0] = recorder->counter_set;
    if (is_new)
        journal_log_numbers(ENTRY_COUNTER_SET, numbers, 1 + counters->count);
}

void samples_log_revisions(struct recorder *recorder)
{
    struct counters *counters = recorder->counters;
    if (!counters || !counters->revised)
        return;
    counters->revised = false;
    for (size_t i = 0; i < counters->count; i++)
        log_counter(&counters->list[i], true);
    for (size_t i = 0; i < counters->count; i++)
        if (counters->list[i].scaled && !setting_number(SETTING_MULTIPLEX))
            notice("counter %s is an estimate, as it had to share the hardware with another user "
                   "of counters. Record fewer events, or stop the other tool",
                   counters->list[i].name);
}

uint8_t *samples_put_set(struct recorder *recorder, uint8_t *next)
{
    memset(recorder->written_values, 0, sizeof recorder->written_values);
    return varint_put(next, recorder->counter_set);
}

void samples_recover(struct recorder *recorder)
{
    struct guard guard;
    guard_enter_locked(&guard);
    if (counters_reopen(recorder->counters)) {
        notice("the counters were restarted, and missed what happened in between: the program "
               "seems to have closed their file descriptors");
    } else {
        notice("a thread's counters could no longer be read or restarted, so its later regions "
               "have none: the program seems to have closed their file descriptors");
        counters_close(recorder->counters);
        recorder->counters = NULL;
        recorder->counter_set = 0;
        recorder_set_flag(recorder, THREAD_CHANGES_COUNTERS);
        struct stream *stream = &recorder->stream;
        uint8_t *next = stream_begin_record(stream, RECORD_COUNTER_SET, stream->last_tick);
        stream_end_record(stream, samples_put_set(recorder, next));
    }
    guard_leave(&guard);
}
