/* Turns the journal's MPI records into OTF2's. Their fields are listed in doc/journal.md. */
#include "archive/replay_state.h"

enum {
    MPI_FIELDS_MAX = 6
};

bool replay_mpi_record(struct replay *replay, struct record *record)
{
    uint64_t field[MPI_FIELDS_MAX] = {0};
    for (size_t i = 0; i < MPI_FIELDS_MAX && cursor_left(&record->fields) > 0; i++)
        field[i] = cursor_number(&record->fields);
    uint32_t comm = (uint32_t)field[0];
    bool comm_known = replay_knows(replay, DEF_COMM, field[0]);

    switch (record->kind) {
    case RECORD_SEND:
        if (comm_known)
            EMIT(replay, MpiSend, (uint32_t)field[1], comm, (uint32_t)field[2], field[3]);
        return true;
    case RECORD_RECEIVE:
        if (comm_known)
            EMIT(replay, MpiRecv, (uint32_t)field[1], comm, (uint32_t)field[2], field[3]);
        return true;
    case RECORD_COLLECTIVE_BEGIN:
        if (comm_known && !replay->in_collective)
            EMIT(replay, MpiCollectiveBegin);
        replay->in_collective |= comm_known;
        return true;
    case RECORD_COLLECTIVE_END:
        if (comm_known && replay->in_collective)
            EMIT(replay, MpiCollectiveEnd, (OTF2_CollectiveOp)field[1], comm,
                 (uint32_t)field[2] - 1, field[3], field[4]);
        replay->in_collective &= !comm_known;
        return true;
    default:
        return false;
    }
}
