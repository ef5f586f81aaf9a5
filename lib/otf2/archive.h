/* Builds an OTF2 archive from journals. A serial program at exit, the ranks in MPI_Finalize and
 * papitrace finish run this same code, each with its own crew. */
#ifndef PAPITRACE_OTF2_ARCHIVE_H
#define PAPITRACE_OTF2_ARCHIVE_H

#include "otf2/job.h"

struct archive_options archive_options_from_settings(void);

enum archive_result {
    ARCHIVE_FAILED,  /* a notice has said why, and the folder is as it was */
    ARCHIVE_PARTIAL, /* the journals may hold something that the archive does not */
    ARCHIVE_WHOLE
};

/* Collective, with the same result on every member. */
enum archive_result archive_build(const struct archive_job *job);

/* Collective. Frees the folder for the next run: the journals of a whole archive are removed, and
 * those of a partial one are set aside. */
void archive_retire_journals(const struct archive_job *job, enum archive_result result);

#endif
