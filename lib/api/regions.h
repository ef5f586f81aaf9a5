/* What the other entry points need beyond papitrace.h. Every function returns a public code, and
 * has given a notice if that is an error. */
#ifndef PAPITRACE_API_REGIONS_H
#define PAPITRACE_API_REGIONS_H

#include <stdint.h>

struct region;
struct region_description;

/* papitrace_region_begin for a name that was copied to a scratch buffer. The original's address
 * finds the region in the cache. */
int api_region_begin_copied(const char *copy, const void *original);

/* papitrace_region_end, except that the regions begun inside stay open. */
int api_region_end_overlapping(const char *name);

/* Applies `action` to the user's region of that name, or reports that it is not open. */
int api_with_open_region(const char *name, int (*action)(uint32_t region));

int api_define_region(const struct region_description *description, const struct region **region);
int api_reject_null_name(void);

#endif
