#include "commands/report/call_sites.h"

#include "base/text.h"
#include "commands/report/wording.h"
#include "common/terminal.h"

static const struct call_site *ranked_site(const struct analysis *analysis, size_t place)
{
    return call_site_at(&analysis->call_sites,
                        BUFFER_ITEMS(&analysis->call_sites.ranking, uint32_t)[place]);
}

void call_sites_as_text(const struct analysis *analysis, size_t top)
{
    size_t listed = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&analysis->call_sites.ranking, uint32_t); i++) {
        const struct call_site *site = ranked_site(analysis, i);
        if (analysis_sets_apart(analysis, site->region) || listed++ >= top)
            continue;
        if (listed == 1)
            printf("\nMPI call sites%s%s\n%9s%10s%10s%10s  call\n",
                   analysis->timeline_share < 1 ? "; waiting is that" : "",
                   timeline_caveat(analysis).text, "calls", "time", "waiting", "bytes");
        char size[SIZE_TEXT_MAX];
        char line[16] = "";
        if (site->line > 0)
            text_format(line, sizeof line, ":%u", site->line);
        print_cells("%9s%10s%10s%10s", text_of_count((double)site->calls).text,
                    duration_of(analysis, (double)site->ticks).text,
                    duration_of(analysis, (double)site->waiting_ticks).text,
                    text_of_size(size, site->bytes));
        print_last_cell("%s in %s, %s%s", analysis_region_name(analysis, site->region),
                        short_name(site->function), basename(site->file), line);
    }
    print_rest(listed, top, "sites");
}

void call_sites_as_json(const struct analysis *analysis, size_t top, struct json *json)
{
    const struct trace *trace = analysis->trace;
    size_t count = BUFFER_COUNT(&analysis->call_sites.ranking, uint32_t);
    json_open(json, "call_sites", '[');
    for (uint32_t i = 0; i < MIN_OF(count, top); i++) {
        const struct call_site *site = ranked_site(analysis, i);
        json_open(json, NULL, '{');
        json_text(json, "call", trace_regions(trace)[site->region].name);
        json_text(json, "function", site->function);
        json_text(json, "file", site->file);
        json_number(json, "line", site->line);
        json_number(json, "calls", (double)site->calls);
        json_number(json, "seconds", trace_seconds(trace, (double)site->ticks));
        json_number(json, "wait_seconds", trace_seconds(trace, (double)site->waiting_ticks));
        json_number(json, "bytes", (double)site->bytes);
        json_close(json, '}');
    }
    json_close(json, ']');
}
