/* Every event name that is known here, whether or not it can be counted. Listing needs the
 * session's lock and the loader's. */
#ifndef PAPITRACE_COUNTERS_CATALOG_H
#define PAPITRACE_COUNTERS_CATALOG_H

#include "base/text.h"

struct event_set_name {
    const char *name;
    const char *events; /* of those joined by |, the first that works is taken */
};

extern const struct event_set_name named_sets[];
extern const size_t named_set_count;

/* The events of a named set, or NULL. */
const char *catalog_set(const char *name);

typedef void catalog_visitor(const char *name, void *context);

/* The kernel's generic events, which need no library. */
void catalog_visit_generic(catalog_visitor *visit, void *context);

/* The events of one of PAPI's components, which this may start. `visit` must not count anything:
 * PAPI crashes if it forgets the thread during a listing. */
void catalog_visit(const char *component, catalog_visitor *visit, void *context);

/* Starts no component but the CPU's, or the one that the name asks for. */
struct nearest catalog_nearest(const char *name);

#endif
