/* What the other entry points need beyond papitrace.h. */
#ifndef PAPITRACE_RECORD_API_H
#define PAPITRACE_RECORD_API_H

#include <stdint.h>

/* papitrace_region_begin for a name that was copied to a scratch buffer. The original's address
 * finds the region in the cache. */
int api_region_begin_copied(const char *copy, const void *original);

/* Applies `action` to the user's region of that name, or reports that it is not open. */
int api_with_open_region(const char *name, int (*action)(uint32_t region));

int api_reject_null_name(void);

#endif
