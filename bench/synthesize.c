/* synthesize FOLDER PROCESSES: writes the journals that a job of that size would have left, on
 * hosts of 64 ranks. Each rank is in the world, a row, a column and a pair, and uses them all. */
#include "base/files.h"
#include "base/text.h"
#include "host/guard.h"
#include "journal/journal.h"
#include "journal/log.h"
#include "journal/paradigms.h"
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
    JOURNAL_LOG(ENTRY_PROCESS, log_number(0), log_text(host), log_text(host), log_text("synthetic"),
                log_text("synthetic"));
    JOURNAL_LOG(ENTRY_RANK, log_number(rank), log_number(size), log_number(1));
    JOURNAL_LOG(ENTRY_THREAD, log_number(0));
}

static void log_time(uint64_t tick)
{
    JOURNAL_LOG(ENTRY_CLOCK_POINT, log_number(tick), log_number(tick), log_number(tick));
    JOURNAL_LOG(ENTRY_CLOCK_SYNC, log_number(tick), log_number(tick), log_number(tick),
                log_number(0));
}

static void log_region(enum region id, enum paradigm paradigm, enum role role, const char *name)
{
    JOURNAL_LOG(ENTRY_REGION, log_number(id), log_number(paradigm), log_number(role),
                log_text(name), log_text(""), log_number(0));
}

static void log_comm(enum comm id, uint32_t first, uint32_t count, uint32_t stride)
{
    struct buffer runs = {0};
    buffer_put_number(&runs, first);
    buffer_put_number(&runs, count);
    buffer_put_number(&runs, zigzag_encode(stride));
    JOURNAL_LOG(ENTRY_GROUP, log_number(id), log_bytes(runs.data, runs.size));
    buffer_release(&runs);
    JOURNAL_LOG(ENTRY_COMM, log_number(id), log_number((uint64_t)id << 32 | first), log_number(id),
                log_number(id == WORLD ? 0 : WORLD + 1),
                log_text(id == WORLD ? "MPI_COMM_WORLD" : ""), log_number(0));
}

static void put_step(struct stream *stream, uint32_t rank, uint64_t tick)
{
    STREAM_WRITE(stream, RECORD_ENTER, tick, boundary, .region = COMPUTE);
    STREAM_WRITE(stream, RECORD_LEAVE, tick + STEP_TICKS / 2, boundary, .region = COMPUTE);
    tick += STEP_TICKS / 2 + rank % 1000;
    STREAM_WRITE(stream, RECORD_ENTER, tick, boundary, .region = EXCHANGE);
    STREAM_WRITE(stream, RECORD_SEND, tick, message, .comm = PAIR, .peer = 1 - rank % 2,
                 .bytes = 8);
    STREAM_WRITE(stream, RECORD_RECEIVE, tick + 2000, message, .comm = PAIR, .peer = 1 - rank % 2,
                 .bytes = 8);
    STREAM_WRITE(stream, RECORD_LEAVE, tick + 2000, boundary, .region = EXCHANGE);
    for (uint64_t comm = WORLD; comm < PAIR; comm++) {
        tick += 10000;
        STREAM_WRITE(stream, RECORD_ENTER, tick, boundary, .region = REDUCE);
        STREAM_WRITE(stream, RECORD_COLLECTIVE, tick + 5000, collective, .comm = comm,
                     .operation = COLLECTIVE_ALLREDUCE, .sent = 8, .received = 8);
        STREAM_WRITE(stream, RECORD_LEAVE, tick + 5000, boundary, .region = REDUCE);
    }
}

static bool write_journal(const char *folder, uint32_t rank, uint32_t size)
{
    char directory[PATH_MAX];
    struct stream stream;
    if (!path_format(directory, "%s/journals/%u", folder, rank) ||
        !directory_create_with_parents(directory) ||
        journal_open(directory, (struct budget){64 << 10, false}, "") != 0 ||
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

    STREAM_WRITE(&stream, RECORD_BLOCK_START, START, block_start, .counter_set = 0);
    for (uint64_t step = 0; step < STEPS; step++)
        put_step(&stream, rank, START + step * STEP_TICKS);
    stream_close(&stream, false);
    log_time(START + STEPS * STEP_TICKS);
    bool ended = JOURNAL_LOG(ENTRY_END, log_number(START + STEPS * STEP_TICKS), log_number(0));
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
    GUARD(NO_LOCK);
    for (uint32_t rank = 0; rank < size; rank++) {
        if (!write_journal(argv[1], rank, size)) {
            perror(argv[1]);
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
