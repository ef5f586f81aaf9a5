#ifndef PAPITRACE_TOOLS_FINISH_PLACES_H
#define PAPITRACE_TOOLS_FINISH_PLACES_H

#include "archive/definitions.h"

/* Prints where each rank was last, with those in the same place together. */
void places_print(const struct definitions *definitions);

#endif
