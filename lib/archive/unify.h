#ifndef PAPITRACE_ARCHIVE_UNIFY_H
#define PAPITRACE_ARCHIVE_UNIFY_H

#include "archive/definitions.h"
#include "base/team.h"

/* Collective. Merges all definitions up the team's tree into those of member 0, whose ids are the
 * global ones. Each member learns the global id of its own rows, and nothing more. */
void unify(const struct team *team, struct definitions *definitions, struct id_mapping *global);

#endif
