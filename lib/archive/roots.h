/* On an intercommunicator, MPI never tells the root's own group who the root is. The root logs it,
 * and the members look it up here, since readers need every member to name the same one. */
#ifndef PAPITRACE_ARCHIVE_ROOTS_H
#define PAPITRACE_ARCHIVE_ROOTS_H

#include "archive/archive.h"

/* Collective. Gives every member what all the job's logs say. False if one could not be read. */
bool roots_gather(struct buffer *roots, const struct archive_job *job);

/* The root of a communicator's rooted collective with that number, or UINT32_MAX. */
uint32_t roots_find(const struct buffer *roots, uint64_t comm_key, uint32_t number);

#endif
