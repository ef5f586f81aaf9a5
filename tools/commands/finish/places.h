/* Tells where each rank of a dead or hung job was last. Ranks at the same place share a line. */
#ifndef PAPITRACE_TOOLS_COMMANDS_FINISH_PLACES_H
#define PAPITRACE_TOOLS_COMMANDS_FINISH_PLACES_H

#include "otf2/definitions.h"

/* Prints where each rank was last, with those in the same place together. */
void places_print(const struct definitions *definitions);

#endif
