/* Stacks for flame graphs: one line for each path, with its exclusive nanoseconds or counts. */
#include "commands/export/formats.h"

#include "analysis/folding.h"

void export_folded(const struct trace *trace, const struct selection *selection,
                   const char *counter, FILE *out)
{
    size_t quantity =
        counter ? inclusive_of(analysis_counter_named(trace, counter)) + 1 : EXCLUSIVE;
    struct analysis analysis = {.trace = trace, .selection = selection};
    analysis_run(&analysis);
    struct buffer lines = folded_lines_of(&analysis, quantity);
    for (size_t i = 0; i < BUFFER_COUNT(&lines, struct folded_line); i++) {
        const struct folded_line *line = &BUFFER_ITEMS(&lines, struct folded_line)[i];
        if (line->weight >= 0.5)
            fprintf(out, "%s %.0f\n", line->path, line->weight);
    }
    folded_lines_release(&lines);
}
