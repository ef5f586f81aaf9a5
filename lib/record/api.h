/* What other languages' bindings need beyond papitrace.h. */
#ifndef PAPITRACE_RECORD_API_H
#define PAPITRACE_RECORD_API_H

/* papitrace_region_begin for a name that was copied to a scratch buffer. The original's address
 * finds the region in the cache. */
int api_region_begin_copied(const char *copy, const void *original);

#endif
