#include "commands/report/call_sites.h"

void call_sites_as_text(const struct analysis *analysis, size_t top)
{
    const struct trace *trace = analysis->trace;
    size_t count = BUFFER_COUNT(&analysis->call_sites.list, struct call_site);
    if (count > 0)
        printf("\nMPI call sites%s%s\n%12s%11s%11s%16s  call\n",
               analysis->timeline_share < 1 ? "; waiting is that" : "",
               timeline_caveat(analysis).text, "calls", "time", "waiting", "bytes");
    for (uint32_t i = 0; i < MIN_OF(count, top); i++) {
        const struct call_site *site = call_site_at(&analysis->call_sites, i);
        printf("%12llu%11s%11s%16llu  ", (unsigned long long)site->calls,
               text_of_duration(trace_seconds(trace, (double)site->ticks)).text,
               text_of_duration(trace_seconds(trace, (double)site->waiting_ticks)).text,
               (unsigned long long)site->bytes);
        print_safely(stdout, trace_regions(trace)[site->region].name);
        fputs(" in ", stdout);
        print_safely(stdout, site->function);
        fputs(", ", stdout);
        print_safely(stdout, basename(site->file));
        site->line > 0 ? printf(":%u\n", site->line) : putchar('\n');
    }
    if (count > top)
        printf("  and %zu more sites; --top shows more\n", count - top);
}

void call_sites_as_json(const struct analysis *analysis, size_t top, struct json *json)
{
    const struct trace *trace = analysis->trace;
    size_t count = BUFFER_COUNT(&analysis->call_sites.list, struct call_site);
    json_open(json, "call_sites", '[');
    for (uint32_t i = 0; i < MIN_OF(count, top); i++) {
        const struct call_site *site = call_site_at(&analysis->call_sites, i);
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
