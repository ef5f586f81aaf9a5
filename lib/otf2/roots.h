/* On an intercommunicator, MPI never tells the root's own group who the root is. The root logs it,
 * and the members look it up here, since readers need every member to name the same one. */
#ifndef PAPITRACE_OTF2_ROOTS_H
#define PAPITRACE_OTF2_ROOTS_H

#include "job/crew.h"

/* Takes the fields of an ENTRY_ROOT. */
void roots_add(struct buffer *roots, struct cursor fields);

/* Collective. Gives every member what all have read. */
void roots_share(struct buffer *roots, const struct crew *crew);

/* The root of a communicator's rooted collective with that number, or UINT32_MAX. */
uint32_t roots_find(const struct buffer *roots, uint64_t comm_key, uint32_t number);

#endif
