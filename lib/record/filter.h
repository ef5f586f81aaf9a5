/* Decides which regions are recorded. Needs the library lock. */
#ifndef PAPITRACE_RECORD_FILTER_H
#define PAPITRACE_RECORD_FILTER_H

#include "record/regions.h"

/* After the settings have been read. */
void filter_load(void);

bool filter_admits(const struct region *region);

#endif
