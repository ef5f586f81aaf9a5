/* A job's status as lines of text, which papitrace status prints and an archive keeps. */
#ifndef PAPITRACE_STATUS_WORDING_H
#define PAPITRACE_STATUS_WORDING_H

#include "job/rank_list.h"
#include "status/causes.h"

/* The threads that are in one place: main threads, or others. */
struct place_group {
    const struct standing *first;
    struct rank_list ranks;
    double least_seconds, most_seconds, first_entered;
};

/* Of struct place_group, with those of main threads first. */
struct buffer wording_groups(const struct survey *survey, bool tells_peers_apart);

/* As in "ranks 0-2: solve > MPI_Barrier". */
void wording_name_group(const struct place_group *group, bool with_peer, char *out, size_t size);

/* Each line ends with a zero, and is valid UTF-8. Their number and length are bounded. */
struct buffer wording_lines(const struct diagnosis *diagnosis);

#endif
