/* Decides which regions are recorded. Needs the library lock. */
#ifndef PAPITRACE_RECORD_FILTER_H
#define PAPITRACE_RECORD_FILTER_H

#include "base/team.h"
#include "record/regions.h"

/* After the settings have been read. */
void filter_load(void);

bool filter_admits(const struct region *region);

/* Collective, and without the lock. The first member learns which patterns have matched anywhere.
 */
void filter_merge_matches(const struct team *team);

/* Raises a notice for each pattern that has matched no region. */
void filter_report_unmatched(void);

#endif
