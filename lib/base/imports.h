/* Repoints a loaded module's calls to other modules, by rewriting its global offset table. */
#ifndef PAPITRACE_BASE_IMPORTS_H
#define PAPITRACE_BASE_IMPORTS_H

#include <link.h>

/* The function that the import `name` should reach instead, or NULL to leave it. */
typedef void *import_chooser(const char *name);

void imports_redirect(const struct link_map *module, import_chooser *choose);

#endif
