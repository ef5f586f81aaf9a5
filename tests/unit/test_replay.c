/* Replays journals that are written record by record, so that each can hold just one oddity. */
#include "suites.h"
#include "transcript.h"

#include "base/files.h"
#include "host/guard.h"
#include "journal/journal.h"
#include "journal/log.h"
#include "journal/members.h"
#include "journal/paradigms.h"
#include "journal/stream.h"

#include <fcntl.h>
#include <stdlib.h>

enum {
    MPI_REGION = 9,
    WORLD = 0,
    TEAM_KEY = 77
};

static char directory[] = "replay-test-XXXXXX";
static struct stream streams[2];
static struct stream *stream;
static struct transcript transcript;
static uint64_t tick = 100;

#define WRITE(kind, ...) STREAM_WRITE(stream, RECORD_##kind, ++tick, __VA_ARGS__)
#define ENTER(id) WRITE(ENTER, boundary, .region = (id))
#define LEAVE(id) WRITE(LEAVE, boundary, .region = (id))

static void begin_thread(uint32_t thread)
{
    stream = &streams[thread];
    ck_assert(stream_open(stream, thread, 4));
    JOURNAL_LOG(ENTRY_THREAD, log_number(thread));
    WRITE(BLOCK_START, block_start, .counter_set = 0);
}

static void begin_journal(void)
{
    ck_assert_ptr_nonnull(mkdtemp(directory));
    ck_assert_int_eq(journal_open(directory, (struct budget){UINT64_MAX, false}, ""), 0);
    for (uint64_t id = 1; id <= MPI_REGION; id++)
        JOURNAL_LOG(ENTRY_REGION, log_number(id),
                    log_number(id == MPI_REGION ? PARADIGM_MPI : PARADIGM_USER));
    JOURNAL_LOG(ENTRY_GROUP, log_number(0), log_bytes("", 0));
    JOURNAL_LOG(ENTRY_COMM, log_number(WORLD), log_number(1), log_number(0));
    begin_thread(0);
}

static void begin_block(uint32_t outer, uint32_t inner)
{
    GUARD(NO_LOCK);
    ck_assert(stream_spill(stream));
    uint8_t *next = STREAM_BEGIN(stream, RECORD_BLOCK_START, ++tick, block_start, .counter_set = 0);
    stream_end_record(stream, varint_put(varint_put(next, outer), inner));
}

static void expect(size_t thread, const char *expected)
{
    const char *found = transcribe(&transcript, directory, thread);
    directory_remove_tree(directory);
    ck_assert_str_eq(found, expected);
}

START_TEST(regions_that_were_open_at_death_end_unfinished)
{
    begin_journal();
    ENTER(1), ENTER(2), LEAVE(2), ENTER(3);
    expect(0, "+1 +2 -2 +3 -3? -1? ");
}
END_TEST

START_TEST(a_wrong_leave_keeps_the_nesting)
{
    begin_journal();
    LEAVE(0), LEAVE(4), ENTER(1), ENTER(2), LEAVE(3), LEAVE(1), LEAVE(2);
    expect(0, "+1 +2 -2? -1 ");
}
END_TEST

START_TEST(an_overlapping_end_splits_the_visits_inside)
{
    begin_journal();
    ENTER(1), ENTER(2), ENTER(3);
    WRITE(LEAVE_BENEATH, boundary, .region = 1);
    LEAVE(3), LEAVE(2);
    expect(0, "+1 +2 +3 -3 -2 -1 +2~ +3~ -3 -2 ");
}
END_TEST

START_TEST(a_lost_block_is_bridged)
{
    begin_journal();
    ENTER(1), ENTER(2);
    begin_block(1, 2);
    uint64_t inside_second = stream_offset(stream);
    LEAVE(2), ENTER(3);
    begin_block(1, 3);
    LEAVE(3), LEAVE(1);
    char path[PATH_MAX];
    path_format(path, "%s/stream-0", directory);
    ck_assert(file_write_at(open(path, O_WRONLY), "?", 1, inside_second));
    expect(0, "+1 +2 -2? +3 -3 -1 ");
    ck_assert_uint_gt(transcript.findings.lost_bytes, 0);
}
END_TEST

START_TEST(a_discard_takes_what_began_in_it)
{
    begin_journal();
    ENTER(1);
    uint64_t from = stream_offset(stream);
    LEAVE(1), ENTER(MPI_REGION);
    WRITE(SEND, message, .comm = WORLD);
    LEAVE(MPI_REGION), ENTER(2);
    WRITE(DISCARD, discard, .from = from);
    WRITE(INTEGER_PARAMETER, annotation, .name = "of a discarded region", .text = "");
    ENTER(3), LEAVE(3), LEAVE(2);
    stream_set_flag(stream, THREAD_DISCARDS);
    expect(0, "+1 #8 #8 -1 +3 -3 ");
    ck_assert_uint_eq(transcript.findings.incomplete, INCOMPLETE_MPI);
}
END_TEST

START_TEST(a_message_needs_its_call_and_its_communicator)
{
    begin_journal();
    JOURNAL_LOG(ENTRY_COMM, log_number(1), log_number(2), log_number(5)); /* its group is lost */
    ENTER(1);
    WRITE(SEND, message, .comm = WORLD);
    ENTER(MPI_REGION);
    WRITE(SEND, message, .comm = 1);
    WRITE(SEND, message, .comm = 2);
    WRITE(RECEIVE, message, .comm = WORLD);
    LEAVE(MPI_REGION), LEAVE(1);
    expect(0, "+1 +9 #17 -9 -1 ");
}
END_TEST

START_TEST(a_collective_begins_before_what_ran_inside_it)
{
    begin_journal();
    ENTER(MPI_REGION);
    uint64_t begin = stream_offset(stream);
    ENTER(1), LEAVE(1);
    WRITE(COLLECTIVE, collective, .comm = WORLD, .begin = begin);
    LEAVE(MPI_REGION);
    stream_set_flag(stream, THREAD_NESTS_IN_COLLECTIVES);
    expect(0, "+9 collective@102 +1 -1 #18 -9 ");
}
END_TEST

START_TEST(counted_calls_are_summed)
{
    begin_journal();
    ENTER(1);
    for (uint64_t calls = 2; calls <= 3; calls++) {
        WRITE(THROTTLED, count, .region = 2, .calls = 10 * calls);
        WRITE(FAILED_POLLS, count, .region = MPI_REGION, .calls = calls);
    }
    LEAVE(1);
    expect(0, "+1 polled:9 x5 -1 throttled:2 x50 ");
}
END_TEST

START_TEST(an_unknown_record_is_counted_and_skipped)
{
    begin_journal();
    ENTER(1);
    stream_end_record(stream, varint_put(stream_begin_record(stream, 120, ++tick), 5));
    LEAVE(1);
    expect(0, "+1 -1 ");
    ck_assert_uint_eq(transcript.findings.unknown_records, 1);
}
END_TEST

/* Only the worker is replayed, and it may have the lower or the higher number. */
START_TEST(an_idle_worker_leaves_its_team_with_the_master)
{
    const int members[] = {_i, 1 - _i};
    struct buffer runs = {0};
    members_compress(&runs, members, 2);
    begin_journal();
    begin_thread(1);
    JOURNAL_LOG(ENTRY_TEAM, log_number(TEAM_KEY), log_number(1), log_number(0), log_number(0),
                log_bytes(runs.data, runs.size));
    buffer_release(&runs);
    for (uint64_t index = 0; index < 2; index++) {
        stream = &streams[members[index]];
        WRITE(TEAM_BEGIN, team, .key = TEAM_KEY, .instance = 1, .index = index);
    }
    ENTER(1);
    STREAM_WRITE(&streams[members[0]], RECORD_TEAM_END, 500, empty, );
    expect((size_t)members[1], "team@104 +1 -1 end@500 ");
}
END_TEST

void add_replay_tests(TCase *tests)
{
    tcase_add_test(tests, regions_that_were_open_at_death_end_unfinished);
    tcase_add_test(tests, a_wrong_leave_keeps_the_nesting);
    tcase_add_test(tests, an_overlapping_end_splits_the_visits_inside);
    tcase_add_test(tests, a_lost_block_is_bridged);
    tcase_add_test(tests, a_discard_takes_what_began_in_it);
    tcase_add_test(tests, a_message_needs_its_call_and_its_communicator);
    tcase_add_test(tests, a_collective_begins_before_what_ran_inside_it);
    tcase_add_test(tests, counted_calls_are_summed);
    tcase_add_test(tests, an_unknown_record_is_counted_and_skipped);
    tcase_add_loop_test(tests, an_idle_worker_leaves_its_team_with_the_master, 0, 2);
}
