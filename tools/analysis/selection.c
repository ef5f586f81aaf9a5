#include "analysis/selection.h"

#include "base/files.h"
#include "base/text.h"
#include "common/command.h"
#include "common/support.h"

#include <stdlib.h>
#include <string.h>

void selection_take_option(struct selection *selection, int option, const char *value)
{
    if (option == 'R')
        selection->ranks_text = value;
    else if (option == 'F')
        selection->from_text = value;
    else if (option == 'T')
        selection->to_text = value;
}

static uint64_t parse_time(const struct trace *trace, const char *option, const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1},      {"s", 1},    {"ms", 1e-3}, {"us", 1e-6},
                 {"ns", 1e-9}, {"min", 60}, {"h", 3600}};
    char *unit = NULL;
    double amount = strtod(text, &unit);
    for (size_t i = 0; unit != text && amount >= 0 && i < COUNT_OF(units); i++)
        if (text_equal_nocase(unit + strspn(unit, " "), units[i].name))
            return trace->start +
                   (uint64_t)MIN_OF(
                       amount * units[i].seconds * (double)trace->ticks_per_second + 0.5, 0x1p62);
    usage_error("%s takes a time such as 1.5 or 20ms, not \"%s\"", option, text);
}

bool parse_number_list(const char *text, bool *chosen, uint32_t count)
{
    char item[64];
    for (const char *rest = text; text_next_item(&rest, item, sizeof item);) {
        char *dash = strchr(item, '-');
        uint32_t first = 0;
        uint32_t last = 0;
        if (dash)
            *dash = '\0';
        if (!name_number(text_trim(item), "", &first) ||
            !name_number(dash ? text_trim(dash + 1) : item, "", &last) || first > last ||
            last >= count)
            return false;
        for (uint32_t number = first; number <= last; number++)
            chosen[number] = true;
    }
    return true;
}

void selection_resolve(struct selection *selection, const struct trace *trace)
{
    selection->from = selection->from_text ? parse_time(trace, "--from", selection->from_text) : 0;
    selection->to = selection->to_text ? parse_time(trace, "--to", selection->to_text) : UINT64_MAX;
    if (selection->from >= selection->to || selection->to == trace->start)
        usage_error("--to must be later than --from, and than 0");
    if (selection->from > trace->start + trace->length)
        usage_error("--from is after the end of the trace, at %g s",
                    trace_seconds(trace, (double)trace->length));

    uint32_t count = trace_count_processes(trace);
    selection->ranks = allocate(count, sizeof *selection->ranks);
    if (selection->ranks_text && !parse_number_list(selection->ranks_text, selection->ranks, count))
        usage_error("--ranks takes a list such as 0-3,8 of this trace's ranks, 0 to %u; not \"%s\"",
                    count - 1, selection->ranks_text);
    selection->rank_count = 0;
    for (uint32_t rank = 0; rank < count; rank++) {
        selection->ranks[rank] |= !selection->ranks_text;
        selection->rank_count += selection->ranks[rank];
    }
    if (selection->rank_count == 0 && selection->ranks_text)
        usage_error("--ranks names no rank");
}
