/* synthesize FOLDER PROCESSES: writes the journals that a job of that size would have left, on
 * hosts of 64 ranks. Each rank is in the world, a row, a column and a pair, and uses them all. */
#include "base/files.h"
#include "base/guard.h"
#include "base/text.h"
#include "journal/journal.h"
#include "journal/members.h"
#include "journal/stream.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    RANKS_PER_HOST = 64,
    ROW_LENGTH = 100,
    STEPS = 10,
    STEP_TICKS = 1000000,
    START = 1000000000
};

enum region {
    COMPUTE = 1,
    EXCHANGE,
    REDUCE
};

enum comm {
    WORLD,
    ROW,
    COLUMN,
    PAIR
};

static void log_process(uint32_t rank, uint32_t size)
{
    char host[32];
    text_format(host, sizeof host, "node%u", rank / RANKS_PER_HOST);
    const char *const texts[] = {host, host, "synthetic", "synthetic"};
    struct buffer *entry = journal_entry(ENTRY_PROCESS);
    buffer_put_number(entry, 0);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_put_text(entry, texts[i]);
    journal_entry_commit();
    JOURNAL_LOG(ENTRY_RANK, rank, size, 1);
    JOURNAL_LOG(ENTRY_THREAD, 0);
}

static void log_time(uint64_t tick)
{
    JOURNAL_LOG(ENTRY_CLOCK_POINT, tick, tick, tick);
    JOURNAL_LOG(ENTRY_CLOCK_SYNC, tick, tick, tick, 0);
}

static void log_region(enum region id, enum paradigm paradigm, enum role role, const char *name)
{
    struct buffer *entry = journal_entry(ENTRY_REGION);
    buffer_put_number(entry, id);
    buffer_put_number(entry, paradigm);
    buffer_put_number(entry, role);
    buffer_put_text(entry, name);
    buffer_put_text(entry, "");
    buffer_put_number(entry, 0);
    journal_entry_commit();
}

static void log_comm(enum comm id, uint32_t first, uint32_t count, uint32_t stride)
{
    struct buffer runs = {0};
    buffer_put_number(&runs, first);
    buffer_put_number(&runs, count);
    buffer_put_number(&runs, zigzag_encode(stride));
    struct buffer *entry = journal_entry(ENTRY_GROUP);
    buffer_put_number(entry, id);
    buffer_put_bytes(entry, runs.data, runs.size);
    journal_entry_commit();
    buffer_release(&runs);

    const uint64_t numbers[] = {id, (uint64_t)id << 32 | first, id, id == WORLD ? 0 : WORLD + 1};
    entry = journal_entry(ENTRY_COMM);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        buffer_put_number(entry, numbers[i]);
    buffer_put_text(entry, id == WORLD ? "MPI_COMM_WORLD" : "");
    buffer_put_number(entry, 0);
    journal_entry_commit();
}

static void put(struct stream *stream, enum record_kind kind, uint64_t tick, size_t count,
                const uint64_t *fields)
{
    uint8_t *next = stream_begin_record(stream, kind, tick);
    for (size_t i = 0; i < count; i++)
        next = varint_put(next, fields[i]);
    stream_end_record(stream, next);
}

static void put_step(struct stream *stream, uint32_t rank, uint64_t tick)
{
    put(stream, RECORD_ENTER, tick, 1, (uint64_t[]){COMPUTE});
    put(stream, RECORD_LEAVE, tick + STEP_TICKS / 2, 1, (uint64_t[]){COMPUTE});
    tick += STEP_TICKS / 2 + rank % 1000;
    put(stream, RECORD_ENTER, tick, 1, (uint64_t[]){EXCHANGE});
    put(stream, RECORD_SEND, tick, 4, (uint64_t[]){PAIR, 1 - rank % 2, 0, 8});
    put(stream, RECORD_RECEIVE, tick + 2000, 4, (uint64_t[]){PAIR, 1 - rank % 2, 0, 8});
    put(stream, RECORD_LEAVE, tick + 2000, 1, (uint64_t[]){EXCHANGE});
    for (uint64_t comm = WORLD; comm < PAIR; comm++) {
        tick += 10000;
        put(stream, RECORD_ENTER, tick, 1, (uint64_t[]){REDUCE});
        put(stream, RECORD_COLLECTIVE, tick + 5000, 5,
            (uint64_t[]){comm, COLLECTIVE_ALLREDUCE, 0, 8, 8});
        put(stream, RECORD_LEAVE, tick + 5000, 1, (uint64_t[]){REDUCE});
    }
}

static bool write_journal(const char *folder, uint32_t rank, uint32_t size)
{
    char directory[PATH_MAX];
    struct stream stream;
    if (!path_format(directory, "%s/journals/%u", folder, rank) ||
        !directory_create_with_parents(directory) || !journal_open(directory, 64 << 10, "") ||
        !stream_open(&stream, 0, 1))
        return false;
    log_process(rank, size);
    log_time(START);
    log_region(COMPUTE, PARADIGM_USER, ROLE_FUNCTION, "compute");
    log_region(EXCHANGE, PARADIGM_MPI, ROLE_POINT_TO_POINT, "MPI_Sendrecv");
    log_region(REDUCE, PARADIGM_MPI, ROLE_ALL_TO_ALL, "MPI_Allreduce");
    log_comm(WORLD, 0, size, 1);
    log_comm(ROW, rank - rank % ROW_LENGTH, ROW_LENGTH, 1);
    log_comm(COLUMN, rank % ROW_LENGTH, size / ROW_LENGTH, ROW_LENGTH);
    log_comm(PAIR, rank - rank % 2, 2, 1);

    put(&stream, RECORD_BLOCK_START, START, 1, (uint64_t[]){0});
    for (uint64_t step = 0; step < STEPS; step++)
        put_step(&stream, rank, START + step * STEP_TICKS);
    stream_abandon(&stream);
    log_time(START + STEPS * STEP_TICKS);
    bool ended = JOURNAL_LOG(ENTRY_END, START + STEPS * STEP_TICKS, 0);
    journal_close();
    return ended;
}

int main(int argc, char **argv)
{
    uint32_t size = 0;
    if (argc != 3 || !name_number(argv[2], "", &size) || size % ROW_LENGTH != 0) {
        fprintf(stderr, "usage: synthesize FOLDER PROCESSES, a multiple of %d\n", ROW_LENGTH);
        return 2;
    }
    struct guard guard;
    guard_enter_locked(&guard);
    for (uint32_t rank = 0; rank < size; rank++) {
        if (!write_journal(argv[1], rank, size)) {
            perror(argv[1]);
            return EXIT_FAILURE;
        }
    }
    guard_leave(&guard);
    return EXIT_SUCCESS;
}
