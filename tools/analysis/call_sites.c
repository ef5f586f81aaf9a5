#include "analysis/call_sites.h"

#include "common/support.h"
#include "folder/marks.h"

#include <stdlib.h>

static struct call_site parse(uint32_t region, const char *text)
{
    char *function = copy_of(text);
    char *file = function + strcspn(function, CALL_SITE_SEPARATOR);
    if (*file)
        *file++ = '\0';
    char *colon = strrchr(file, ':');
    if (colon)
        *colon = '\0';
    return (struct call_site){.region = region,
                              .function = function,
                              .file = file,
                              .line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : 0};
}

/* A compiler may copy a call, and the copies are one site. */
uint32_t call_sites_find(struct call_sites *sites, const struct trace *trace, uint32_t region,
                         uint32_t string)
{
    if (string == NONE)
        return NONE;
    uint64_t found = map_get(&sites->by_string, (uint64_t)region << 32 | string);
    const char *text = found ? NULL : (const char *)(uintptr_t)map_get(&trace->strings, string);
    if (text) {
        uint64_t key = hash_mix(hash_text(text), region);
        if (!map_get(&sites->by_text, key)) {
            *PUSH(&sites->list, struct call_site) = parse(region, text);
            remember(&sites->by_text, key, BUFFER_COUNT(&sites->list, struct call_site));
        }
        found = map_get(&sites->by_text, key);
        remember(&sites->by_string, (uint64_t)region << 32 | string, found);
    }
    return (uint32_t)found - 1;
}

static int by_ticks(const void *a, const void *b)
{
    const struct call_site *first = a;
    const struct call_site *second = b;
    if (first->ticks != second->ticks)
        return first->ticks > second->ticks ? -1 : 1;
    return (first->calls < second->calls) - (first->calls > second->calls);
}

void call_sites_conclude(struct call_sites *sites)
{
    map_release(&sites->by_string);
    map_release(&sites->by_text);
    SORT(&sites->list, struct call_site, by_ticks);
    for (size_t count = BUFFER_COUNT(&sites->list, struct call_site); count-- > 0;) {
        const struct call_site *last = call_site_at(sites, (uint32_t)count);
        if (last->calls > 0 || last->ticks > 0)
            break;
        sites->list.size -= sizeof *last;
    }
}
