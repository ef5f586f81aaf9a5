/* A loaded module's calls to other modules, and repointing them in its global offset table, and in
 * its data. */
#ifndef PAPITRACE_HOST_IMPORTS_H
#define PAPITRACE_HOST_IMPORTS_H

#include <link.h>

struct import {
    const char *name;
    const char *version; /* may be NULL */
};

/* The function that the import should reach instead, or NULL to leave it. */
typedef void *import_chooser(struct import import);

void imports_redirect(const struct link_map *module, import_chooser *choose);

#endif
