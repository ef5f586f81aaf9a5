/* The process's environment variables. The host may change them at any time, which is safe only
 * among its own threads, so a helper thread reads a copy. */
#ifndef PAPITRACE_BASE_ENVIRONMENT_H
#define PAPITRACE_BASE_ENVIRONMENT_H

#include <stdbool.h>
#include <stdint.h>

/* The assignments, up to a NULL. */
char *const *environment_list(void);

/* As getenv. */
const char *environment_get(const char *name);

/* False unless `name`, which may be NULL, is set to a plain number. */
bool environment_number(const char *name, uint32_t *number);

/* A copy that lasts as long as the process, or NULL. */
char *const *environment_copy(void);

/* From now on, the calling thread sees this copy. */
void environment_adopt(char *const *copy);

#endif
