#include "suites.h"

#include "base/files.h"
#include "host/guard.h"
#include "journal/journal.h"
#include "journal/log.h"
#include "journal/log_reader.h"
#include "journal/members.h"
#include "journal/stream.h"
#include "journal/stream_reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static char directory[] = "journal-test-XXXXXX";
static struct stream stream;

static void open_journal(void)
{
    ck_assert_ptr_nonnull(mkdtemp(directory));
    ck_assert_int_eq(journal_open(directory, (struct budget){UINT64_MAX, false}, ""), 0);
    ck_assert(stream_open(&stream, 0, 4));
}

/* Writes a block whose Enter records have the regions first, first + 1... */
static void write_records(uint32_t first, uint32_t count)
{
    STREAM_WRITE(&stream, RECORD_BLOCK_START, 1000, block_start, .counter_set = 0);
    for (uint32_t region = first; region < first + count; region++)
        ck_assert(stream_put_short(&stream, false, region, stream.last_tick + 1));
}

struct reading {
    uint64_t count, region_sum, lost_bytes;
};

static struct reading read_back(void)
{
    struct reading reading = {0};
    struct snapshot snapshot;
    struct stream_reader reader;
    struct block block;
    struct raw_record record;
    snapshot_take(&snapshot, directory);
    stream_reader_open(&reader, directory, snapshot_thread(&snapshot, 0));
    while (stream_reader_next(&reader, &block)) {
        while (block_next_record(&block, &record)) {
            reading.count += record.kind == RECORD_ENTER;
            reading.region_sum += record.region;
        }
    }
    reading.lost_bytes = reader.lost_bytes;
    stream_reader_close(&reader);
    snapshot_release(&snapshot);
    directory_remove_tree(directory);
    return reading;
}

static int open_file(const char *name)
{
    char path[PATH_MAX];
    path_format(path, "%s/%s", directory, name);
    return open(path, O_WRONLY);
}

/* A process may die before, during or after the write of a spill, and before `spilled` moves. */
START_TEST(an_unfinished_spill_loses_and_repeats_nothing)
{
    GUARD(NO_LOCK);
    open_journal();
    write_records(1, 10);
    ck_assert(stream_spill(&stream));
    uint64_t spilled = stream_offset(&stream) - sizeof(struct block_header);
    write_records(11, 10);
    uint64_t end = stream_offset(&stream);
    ck_assert(stream_spill(&stream));
    stream.window.header->spilled = spilled;
    const uint64_t written[] = {spilled, spilled + 5, end - 1, end};
    ck_assert_int_eq(ftruncate(open_file("stream-0"), (off_t)written[_i]), 0);

    struct reading reading = read_back();
    ck_assert_uint_eq(reading.count, 20);
    ck_assert_uint_eq(reading.region_sum, 210);
    ck_assert_uint_eq(reading.lost_bytes, 0);
}
END_TEST

START_TEST(a_damaged_block_costs_only_itself)
{
    GUARD(NO_LOCK);
    open_journal();
    write_records(1, 10);
    uint64_t block_size = stream_offset(&stream);
    for (uint32_t first = 11; first <= 31; first += 10) {
        ck_assert(stream_spill(&stream));
        write_records(first, 10);
    }
    const uint64_t damaged[] = {0, 5, 9, 17, 40};
    ck_assert(file_write_at(open_file("stream-0"), "?", 1, block_size + damaged[_i]));

    struct reading reading = read_back();
    ck_assert_uint_eq(reading.count, 30);
    ck_assert_uint_eq(reading.region_sum, 820 - 155);
    ck_assert_uint_eq(reading.lost_bytes, block_size);
}
END_TEST

START_TEST(a_damaged_log_entry_costs_only_itself)
{
    open_journal();
    for (uint64_t number = 1; number <= 3; number++)
        ck_assert(JOURNAL_LOG(ENTRY_THREAD, log_number(number)));
    size_t entry_size = sizeof(struct entry_header) + 2;
    ck_assert(file_write_at(open_file("log"), "?", 1,
                            sizeof(struct log_header) + entry_size + (size_t)_i));

    struct log_reader reader;
    struct cursor fields;
    uint64_t kind;
    uint64_t digits = 0;
    ck_assert_int_eq(log_reader_open(&reader, directory), LOG_READABLE);
    while (log_reader_next(&reader, &kind, &fields))
        digits = digits * 10 + cursor_number(&fields);
    ck_assert_uint_eq(digits, 13);
    ck_assert_uint_eq(reader.damaged_bytes, entry_size);
    log_reader_close(&reader);
    directory_remove_tree(directory);
}
END_TEST

/* These bytes are in released journals, so they are spelt out here and not derived from the table.
 */
START_TEST(records_keep_their_bytes)
{
    uint8_t bytes[32];
    const struct io_seek_record seek = {.handle = 1, .offset = -2, .origin = 2, .position = 300};
    ck_assert_int_eq(record_put_io_seek(bytes, RECORD_IO_SEEK, &seek) - bytes, 5);
    ck_assert_mem_eq(bytes, "\x01\x03\x02\xac\x02", 5);
    const struct annotation_record metric = {.name = "n", .text = "", .value = 1, .flags = 2};
    ck_assert_int_eq(record_put_annotation(bytes, RECORD_METRIC, &metric) - bytes, 7);
    ck_assert_mem_eq(bytes, "\x02n\0\x01\0\x02\x02", 7);
    ck_assert_int_eq(
        record_put_collective(bytes, RECORD_COLLECTIVE, &(struct collective_record){.comm = 7}) -
            bytes,
        5);
}
END_TEST

START_TEST(a_record_may_have_fewer_or_more_fields)
{
    const uint8_t fields[] = {3, 4, 5, 6, 7, 8};
    struct record record;
    ck_assert(record_decode(&record, RECORD_SEND, cursor_over(fields, sizeof fields)));
    ck_assert(record.family == FAMILY_MPI && record.message.peer == 4 && record.message.bytes == 6);
    ck_assert(record.reference_count == 1 && record.references[0].entry == ENTRY_COMM &&
              record.references[0].id == 3);
    ck_assert(record_decode(&record, RECORD_SEND, cursor_over(fields, 2)));
    ck_assert(record.message.peer == 4 && record.message.bytes == 0);
    ck_assert(!record_decode(&record, 127, cursor_over(fields, sizeof fields)));
}
END_TEST

START_TEST(members_compress_to_runs)
{
    const int ranks[] = {0, 100, 200, 300, 7, 6, 5, 4, 3, 999};
    struct buffer runs = {0};
    struct buffer members = {0};
    members_compress(&runs, ranks, COUNT_OF(ranks));
    ck_assert_uint_eq(runs.size, 11);
    struct cursor cursor = cursor_over(runs.data, runs.size);
    ck_assert(members_expand(&members, cursor, 1000));
    ck_assert_uint_eq(BUFFER_COUNT(&members, uint64_t), COUNT_OF(ranks));
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        ck_assert_uint_eq(BUFFER_ITEMS(&members, uint64_t)[i], (uint64_t)ranks[i]);
    ck_assert(!members_expand(&members, cursor, 999));
    buffer_release(&runs);
    buffer_release(&members);
}
END_TEST

void add_journal_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_unfinished_spill_loses_and_repeats_nothing, 0, 4);
    tcase_add_loop_test(tests, a_damaged_block_costs_only_itself, 0, 5);
    tcase_add_loop_test(tests, a_damaged_log_entry_costs_only_itself, 0, 10);
    tcase_add_test(tests, records_keep_their_bytes);
    tcase_add_test(tests, a_record_may_have_fewer_or_more_fields);
    tcase_add_test(tests, members_compress_to_runs);
}
