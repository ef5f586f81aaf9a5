/* Gives the records of MPI and OpenMP to a walk's `transfer`, all in one form. */
#ifndef PAPITRACE_TOOLS_ANALYSIS_TRANSFERS_H
#define PAPITRACE_TOOLS_ANALYSIS_TRANSFERS_H

#include "analysis/walk.h"

void transfers_join(struct walk *walk);

#endif
