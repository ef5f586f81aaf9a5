/* Decides which regions are recorded, from the three settings that filter. The rules change only
 * when a trace starts. Only the session calls these functions, apart from filter_merge_matches. */
#ifndef PAPITRACE_RECORD_FILTER_H
#define PAPITRACE_RECORD_FILTER_H

#include "job/crew.h"
#include "record/regions.h"

/* After the settings have been read. */
void filter_load(void);

bool filter_admits(const struct region *region);

/* Collective. The first member learns which patterns have matched anywhere. */
void filter_merge_matches(const struct crew *crew);

/* Raises a notice for each pattern that has matched no region. */
void filter_report_unmatched(void);

#endif
