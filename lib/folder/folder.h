/* The layout of a trace's folder, and the steps that change it without ever losing a trace. */
#ifndef PAPITRACE_FOLDER_FOLDER_H
#define PAPITRACE_FOLDER_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

/* Whoever creates this directory owns the folder, until the archive replaces it. */
#define JOURNALS_DIRECTORY "journals"
#define SET_ASIDE_PREFIX JOURNALS_DIRECTORY "-damaged-"
#define DISCARDED_PREFIX ".discarded-"

/* What it holds beside the ranks' journals. */
#define BUILDING_NAME "building"
#define BUILDING_DIRECTORY JOURNALS_DIRECTORY "/" BUILDING_NAME
#define FINISH_LOCK_NAME "finishing"
#define SAID_PREFIX "said-"

#define CHILDREN_DIRECTORY "children"

/* With a number, a link that says which run of a batch job has that number. */
#define RUN_LINK_PREFIX ".run-"

/* A journal's home until its process has claimed a folder. */
#define STAGING_PREFIX "start-"

/* In a staging, this says that its process has made no call of its own. It keeps no other run out.
 */
#define UNASKED_FILE "unasked"

#define ARCHIVE_CREATOR "papitrace " PACKAGE_VERSION

struct folder_wish {
    const char *folder;
    const char *archive_name;
    bool must_be_new;        /* tries FOLDER-2, FOLDER-3... instead of FOLDER/run-1... */
    bool spares_earlier;     /* an earlier trace stays where it is */
    bool heed_stagings;      /* a staging directory older than ours is an unfinished run */
    const char *own_staging; /* may be NULL */
};

/* Functions that fail set errno. */
bool folder_name_staging(char staging[PATH_MAX], const char *folder);
bool folder_name_journal(char journal[PATH_MAX], const char *folder, uint32_t rank);

/* Claims the wished folder or the next free one, and moves an earlier trace out of the way. */
bool folder_claim(const struct folder_wish *wish, char claimed[PATH_MAX]);

/* Keeps a second writer of the archive out, until the returned descriptor is closed or its process
 * ends. Fails with EWOULDBLOCK if there is one. */
int folder_lock_journals(const char *folder);

/* Readies a folder whose claimant died: in publishing, or in moving an earlier trace aside. */
bool folder_reclaim(const char *folder, const char *archive_name);

void folder_mark_unasked(const char *staging, bool is_unasked);

/* True if the folder has a run's journals, or a trace that was written after that date. */
bool folder_is_claimed_since(const char *folder, const char *archive_name, uint64_t date_ns);

bool folder_is_staging(const char *name);
bool folder_is_discarded(const char *name);

/* Moves a finished archive into its folder, the anchor file last. It replaces nothing. */
bool folder_publish(const char *built_in, const char *folder, const char *archive_name);

#endif
