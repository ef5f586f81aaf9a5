/* The process's regions. They outlive a trace, and never move or lose their id. Any thread may
 * look one up without a lock, and only the session changes them. */
#ifndef PAPITRACE_RECORD_REGIONS_H
#define PAPITRACE_RECORD_REGIONS_H

#include "base/compiler.h"
#include "journal/format.h"
#include "journal/paradigms.h"
#include "symbols/code_address.h"

#include <stdbool.h>

enum {
    NAME_LENGTH_MAX = 65536
};

enum region_state {
    REGION_UNDEFINED,
    REGION_RECORDED,
    REGION_EXCLUDED
};

struct region_description {
    enum paradigm paradigm;
    enum role role;
    const char *name;
    const char *file; /* may be NULL */
    uint32_t line;
    const char *symbol; /* of a compiled function; else NULL */
};

struct region {
    const struct region *next_in_bucket;
    uint32_t hash;
    uint32_t id;
    _Atomic(const char *) file;
    const char *symbol;
    _Atomic(const char *) literal; /* its name in the program's read-only data, or NULL */
    struct code_address site;      /* see regions_define_site; else its path is NULL */
    uint32_t line;
    uint8_t paradigm;
    uint8_t role;
    char name[];
};

/* Sized for every id, so that no lookup waits for a table to grow. Untouched pages cost nothing. */
extern INNER_DATA _Atomic uint8_t region_states[REGION_ID_MAX + 1];
extern HIDDEN struct region *regions_by_id[REGION_ID_MAX + 1];

static inline enum region_state region_state(uint32_t id)
{
    return likely(id <= REGION_ID_MAX)
               ? atomic_load_explicit(&region_states[id], memory_order_acquire)
               : REGION_UNDEFINED;
}

const struct region *region_find(const struct region_description *description);

/* Whether a name that has no region may have been refused one, which a notice has then said. */
bool region_was_refused(const char *name);

/* True if the region exists, and the description would add nothing to it. A region that was begun
 * by name learns its place when it is later defined with one. */
static inline bool region_is_complete(const struct region *region,
                                      const struct region_description *description)
{
    return region && (region->file || !description->file);
}

/* The rest are for the session. */
typedef bool region_filter(const struct region *region);

/* Finds the region, or adds and logs it. Returns a public code. */
int regions_define(const struct region_description *description, region_filter *admits,
                   const struct region **region);

/* Adds a twin of a region, for the calls of it that return to one address. So a call's site takes
 * no room in the journal. Returns the region itself if it cannot. */
uint32_t regions_define_site(uint32_t id, struct code_address site);
void regions_set_role(uint32_t id, enum role role);

/* These two prepare the known regions for a new trace. */
void regions_apply_filter(region_filter *admits);
void regions_log_all(void);

/* True if there are regions, and the filters admit none. */
bool regions_are_all_left_out(void);

#endif
