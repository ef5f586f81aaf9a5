/* Memory straight from the kernel. Recording avoids malloc, which a signal may have interrupted. */
#ifndef PAPITRACE_BASE_PAGES_H
#define PAPITRACE_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Zeroed memory, or NULL. */
void *pages_allocate(size_t size);

/* Like realloc; `pages` may be NULL. The added part is zeroed. */
void *pages_resize(void *pages, size_t old_size, size_t new_size);

/* Addresses without memory, or NULL. pages_commit makes their first `size` bytes usable. */
void *pages_reserve(size_t size);
bool pages_commit(void *reserved, size_t size);

void pages_release(void *pages, size_t size);

/* Zeroed memory that is never released, or NULL. Any thread may ask at any time. */
void *permanent_allocate(size_t size);
char *permanent_copy(const char *text);

#endif
