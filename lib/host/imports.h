/* A loaded module's calls to other modules, and repointing them in its global offset table, and in
 * its data. */
#ifndef PAPITRACE_HOST_IMPORTS_H
#define PAPITRACE_HOST_IMPORTS_H

#include <link.h>
#include <stdbool.h>

struct import {
    const char *name;
    const char *version; /* may be NULL */
    bool is_weak;
    void *address; /* that it has now; a lazily bound call may not have its own yet */
};

/* The function that the import should reach instead, or NULL to leave it. */
#define IMPORT_ABSENT ((void *)-1) /* makes a weak import NULL */
typedef void *import_chooser(struct import import);

void imports_redirect(const struct link_map *module, import_chooser *choose);

#endif
