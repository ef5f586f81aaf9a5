/* Every event name that is known here, whether or not it can be counted. Needs the library lock. */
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

/* Listing a PAPI component may start a GPU, so given a `wanted` name only its own is listed.
 * `visit` must not count anything: PAPI crashes if it forgets the thread during a listing. */
void catalog_visit(const char *wanted, catalog_visitor *visit, void *context);

struct nearest catalog_nearest(const char *name);

#endif
