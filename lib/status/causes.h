/* Names the reasons why a job makes no progress, as far as a diagnosis shows any. */
#ifndef PAPITRACE_STATUS_CAUSES_H
#define PAPITRACE_STATUS_CAUSES_H

#include "status/diagnosis.h"

enum {
    COMM_TEXT_MAX = 320
};

struct cause {
    const char *kind; /* tag, communicator, collectives, cycle, gone or computing */
    char text[1024];
};

/* Of struct cause, the most telling first. */
struct buffer causes_of(const struct diagnosis *diagnosis);

/* Its name in quotes, or one of MPI's own, or else part of its key and its size. */
const char *causes_name_comm(const struct survey *survey, uint64_t key, char out[COMM_TEXT_MAX]);

#endif
