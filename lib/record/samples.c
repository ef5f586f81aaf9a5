#include "record/samples.h"

#include "base/map.h"
#include "base/notice.h"
#include "base/stacks.h"
#include "counters/selection.h"
#include "journal/journal.h"

#include <errno.h>

/* Threads with the same counters share their definitions. Ids start at 1; set 0 is empty. */
struct known {
    struct map ids;
    uint32_t count;
};
static struct known known_counters, known_sets;
static size_t formulas_logged;

void samples_forget_definitions(void)
{
    map_release(&known_counters.ids);
    map_release(&known_sets.ids);
    known_counters.count = known_sets.count = 0;
    formulas_logged = 0;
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
    for (; selection_formula(formulas_logged); formulas_logged++) {
        buffer_put_text(journal_entry(ENTRY_FORMULA), selection_formula(formulas_logged));
        journal_entry_commit();
    }
    uint64_t numbers[1 + COUNTERS_PER_SET_MAX];
    for (size_t i = 0; i < counters->count; i++)
        numbers[1 + i] = log_counter(&counters->list[i].definition, false);
    bool is_new;
    recorder->counter_set =
        id_of(&known_sets, hash_bytes(numbers + 1, counters->count * sizeof numbers[0]), &is_new);
    numbers[0] = recorder->counter_set;
    if (is_new)
        journal_log_numbers(ENTRY_COUNTER_SET, numbers, 1 + counters->count);
}

void samples_take_care(struct recorder *recorder)
{
    struct counters *counters = recorder->counters;
    if (counters && counters->needs_care && counters_take_care(counters))
        for (size_t i = 0; i < counters->count; i++)
            log_counter(&counters->list[i].definition, true);
}

uint8_t *samples_put_set(struct recorder *recorder, uint8_t *next)
{
    memset(recorder->written_values, 0, sizeof recorder->written_values);
    recorder->written_rate = 0;
    if (recorder->counters)
        recorder->counters->software.steady_until = 0;
    return varint_put(next, recorder->counter_set);
}

void samples_put_rate(struct recorder *recorder)
{
    recorder->written_rate = recorder->counters->software.rate;
    uint8_t *next = stream_begin_record(&recorder->stream, RECORD_CLOCK_RATE, 0);
    next = varint_put(next, recorder->written_rate);
    stream_end_record(&recorder->stream, varint_put(next, recorder->counters->clocks));
}

static void recover(void *opaque)
{
    struct recorder *recorder = opaque;
    if (counters_reopen(recorder->counters)) {
        notice("the counters were restarted, and missed what happened in between: the program "
               "seems to have closed their file descriptors");
    } else {
        notice("a thread's counters could no longer be read or restarted, so its later regions "
               "have none: the program seems to have closed their file descriptors");
        selection_close(recorder->counters);
        recorder->counters = NULL;
        recorder->counter_set = 0;
        recorder_set_flag(recorder, THREAD_CHANGES_COUNTERS);
        struct stream *stream = &recorder->stream;
        uint8_t *next = stream_begin_record(stream, RECORD_COUNTER_SET, stream->last_tick);
        stream_end_record(stream, samples_put_set(recorder, next));
    }
}

uint64_t samples_read_slowly(struct recorder *recorder)
{
    int saved_errno = errno;
    uint64_t tick;
    if (unlikely(!counters_read(recorder->counters, &tick))) {
        stack_call_locked(recover, recorder);
        tick = clock_tick();
    }
    if (unlikely(recorder->counters && recorder->counters->needs_care))
        stream_ask_for_care(&recorder->stream);
    errno = saved_errno;
    return tick;
}
