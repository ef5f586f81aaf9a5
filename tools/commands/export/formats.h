/* The formats of papitrace export. */
#ifndef PAPITRACE_TOOLS_COMMANDS_EXPORT_FORMATS_H
#define PAPITRACE_TOOLS_COMMANDS_EXPORT_FORMATS_H

#include "analysis/analysis.h"

#include <stdio.h>

void export_folded(const struct trace *trace, const struct selection *selection,
                   const char *counter, FILE *out);
void export_perfetto(const struct trace *trace, const struct selection *selection,
                     bool has_counter_args, FILE *out);

#define TABLE_NAMES "paths, visits, messages, waits"
enum table_kind {
    TABLE_PATHS,
    TABLE_VISITS,
    TABLE_MESSAGES,
    TABLE_WAITS,
    NO_TABLE
};
void export_table(const struct trace *trace, const struct selection *selection,
                  enum table_kind kind, FILE *out);

/* Writes FOLDER/rank_NNNNNN.json for each selected rank. */
void export_papi_hl(const struct trace *trace, const struct selection *selection,
                    const char *folder);

#endif
