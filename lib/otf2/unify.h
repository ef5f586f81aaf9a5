/* Merges the definitions of a crew's members over a tree, so that equal ones get one id in the
 * trace. */
#ifndef PAPITRACE_OTF2_UNIFY_H
#define PAPITRACE_OTF2_UNIFY_H

#include "job/crew.h"
#include "otf2/definitions.h"

/* Collective. Merges all definitions up the crew's tree into those of member 0, whose ids are the
 * global ones. Each member learns the global id of its own rows, and nothing more. */
void unify(const struct crew *crew, struct definitions *definitions, struct id_mapping *global);

#endif
