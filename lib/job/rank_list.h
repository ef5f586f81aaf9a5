/* Writes rising ranks the short way: "rank 3", or "ranks 0-2, 5". */
#ifndef PAPITRACE_JOB_RANK_LIST_H
#define PAPITRACE_JOB_RANK_LIST_H

#include <stdint.h>

enum {
    RANK_LIST_TEXT_MAX = 256
};

struct rank_list {
    uint32_t count;
    uint32_t first, last; /* of the run that is not written yet */
    char runs[RANK_LIST_TEXT_MAX - 64];
};

void rank_list_add(struct rank_list *list, uint32_t rank);
const char *rank_list_text(const struct rank_list *list, char out[RANK_LIST_TEXT_MAX]);

#endif
