#include "analysis/call_sites.h"

#include "common/support.h"
#include "folder/marks.h"

#include <stdlib.h>

static struct call_site parse(uint32_t region, uint32_t string, const char *text)
{
    char *function = copy_of(text);
    char *file = function + strcspn(function, CALL_SITE_SEPARATOR);
    if (*file)
        *file++ = '\0';
    char *colon = strrchr(file, ':');
    if (colon)
        *colon = '\0';
    return (struct call_site){.region = region,
                              .string = string,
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
    uint64_t found = map_get(&sites->by_string, key_pair(region, string));
    const char *text = found ? NULL : (const char *)(uintptr_t)map_get(&trace->strings, string);
    if (text) {
        uint64_t key = hash_mix(hash_text(text), region);
        if (!map_get(&sites->by_text, key)) {
            *PUSH(&sites->list, struct call_site) = parse(region, string, text);
            remember(&sites->by_text, key, BUFFER_COUNT(&sites->list, struct call_site));
        }
        found = map_get(&sites->by_text, key);
        remember(&sites->by_string, key_pair(region, string), found);
    }
    return (uint32_t)found - 1;
}

static int by_ticks(const void *a, const void *b, void *sites)
{
    const struct call_site *first = call_site_at(sites, *(const uint32_t *)a);
    const struct call_site *second = call_site_at(sites, *(const uint32_t *)b);
    if (first->ticks != second->ticks)
        return first->ticks > second->ticks ? -1 : 1;
    return (first->calls < second->calls) - (first->calls > second->calls);
}

void call_sites_conclude(struct call_sites *sites)
{
    map_release(&sites->by_string);
    map_release(&sites->by_text);
    for (uint32_t site = 0; site < BUFFER_COUNT(&sites->list, struct call_site); site++)
        if (call_site_at(sites, site)->calls > 0 || call_site_at(sites, site)->ticks > 0)
            *PUSH(&sites->ranking, uint32_t) = site;
    if (sites->ranking.size > 0)
        qsort_r(sites->ranking.data, BUFFER_COUNT(&sites->ranking, uint32_t), sizeof(uint32_t),
                by_ticks, sites);
}
