/* Where a process's journal and archive go, and the steps that take the journal there: from a
 * staging directory into a folder that is claimed alone or by a crew. A step that fails gives a
 * notice. The session owns the one destination that changes, and others get copies. */
#ifndef PAPITRACE_RECORD_DESTINATION_H
#define PAPITRACE_RECORD_DESTINATION_H

#include "folder/output.h"
#include "job/crew.h"

struct destination {
    bool is_unasked;    /* so far only samples or file I/O are the reason for its trace */
    uint64_t loaded_ns; /* the date at which the library was loaded */
    struct output output;
    char claimed[PATH_MAX]; /* the folder of the archive, once it is ours */
    bool is_forked_child;
    bool finishes_later;
    bool speaks_for_job; /* is the first of those that share the folder */
    bool journal_has_moved;
    char left_behind[PATH_MAX]; /* what may remain of the staging directory, or "" */
};

/* Opens the journal in a new staging directory, and logs who this process is. */
bool destination_open_journal(struct destination *destination);

/* The program has made a call of its own, so the trace is no longer unasked. */
void destination_note_asked(struct destination *destination);

/* Removes the journal, and the folders that were made for it. */
void destination_discard_journal(struct destination *destination);

/* True for one of several processes that a launcher started, which have a folder each unless they
 * join into a crew. */
bool destination_is_shared(const struct destination *destination);

bool destination_claim_alone(struct destination *destination);

/* A crew's first member claims the folder and makes an offer, with which every member settles. */
void destination_claim_for_crew(struct destination *destination, const struct crew *crew,
                                struct buffer *offer);
bool destination_settle(struct destination *destination, const struct crew *crew,
                        struct cursor offer);

/* Removes the folders that the journal has moved out of. */
void destination_tidy(const struct destination *destination);

/* From now on a notice is printed by only one process of the job. The markers that decide it are
 * among the journals while there are any, and otherwise in the folder itself. */
void destination_share_notices(const struct destination *destination, bool has_journals);

/* Prints held notices once for all processes of a launcher that never started MPI. */
void destination_release_notices(const struct destination *destination);

void destination_point_to_finish(const char *situation, const char *folder);

#endif
