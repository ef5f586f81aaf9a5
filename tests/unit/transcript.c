#include "transcript.h"

#include "base/text.h"

#include <check.h>

static void put(struct consumer *consumer, const char *prefix, uint64_t number, const char *suffix)
{
    struct transcript *transcript = (struct transcript *)consumer;
    if (consumer->now.tick < transcript->last_tick)
        ck_abort_msg("time has fallen");
    transcript->last_tick = consumer->now.tick;
    if (transcript->shows_only_regions && prefix[0] != '+' && prefix[0] != '-')
        return;
    char word[64];
    text_format(word, sizeof word, "%s%llu%s ", prefix, (unsigned long long)number, suffix);
    buffer_append(&transcript->text, word, strlen(word));
}

static int on_enter(struct consumer *consumer, uint32_t region, unsigned marks)
{
    put(consumer, "+", region, marks & VISIT_RESUMED ? "~" : "");
    return 0;
}

static int on_leave(struct consumer *consumer, uint32_t region, unsigned marks)
{
    put(consumer, "-", region, marks & VISIT_UNFINISHED ? "?" : "");
    return 0;
}

static void on_record(struct consumer *consumer, const struct record *record)
{
    ((struct transcript *)consumer)->spills += record->kind == RECORD_SPILL;
    put(consumer, "#", record->kind, "");
}

static void on_counted_calls(struct consumer *consumer, enum record_kind kind,
                             const struct call_count *counts, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        put(consumer, kind == RECORD_THROTTLED ? "throttled:" : "polled:", counts[i].region, "");
        put(consumer, "x", counts[i].calls, "");
    }
}

static void on_collective_begins(struct consumer *consumer, uint64_t tick)
{
    put(consumer, "collective@", tick, "");
}

static void on_team(struct consumer *consumer, const struct team_entry *team, bool begins)
{
    (void)team;
    put(consumer, begins ? "team@" : "end@", consumer->now.tick, "");
}

const char *transcribe(struct transcript *transcript, const char *journal, size_t thread)
{
    transcript->consumer = (struct consumer){.enter = on_enter,
                                             .leave = on_leave,
                                             .record = on_record,
                                             .counted_calls = on_counted_calls,
                                             .collective_begins = on_collective_begins,
                                             .team = on_team};
    struct process_log log = {.directory = journal};
    process_log_open(&log);
    ck_assert_uint_lt(thread, BUFFER_COUNT(&log.snapshot.threads, struct thread_snapshot));
    transcript->findings =
        replay_thread(&log, &BUFFER_ITEMS(&log.snapshot.threads, struct thread_snapshot)[thread],
                      &transcript->consumer);
    ck_assert(!log.failed && !transcript->consumer.failed);
    process_log_close(&log);
    ck_assert_ptr_nonnull(buffer_extend(&transcript->text, 1));
    return (const char *)transcript->text.data;
}
