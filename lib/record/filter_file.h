/* Rules in the format of Score-P's filter files, which doc/functions.md describes. */
#ifndef PAPITRACE_RECORD_FILTER_FILE_H
#define PAPITRACE_RECORD_FILTER_FILE_H

#include "base/buffer.h"
#include "record/patterns.h"

struct filter_file {
    struct buffer text; /* the patterns point into it */
    struct buffer rules;
};

/* Replaces the rules. Each mistake draws a notice, and costs at most the rest of its line. */
void filter_file_load(struct filter_file *filter, const char *path);

/* The same, for text that is already in the filter. `path` is only for the notices. */
void filter_file_parse(struct filter_file *filter, const char *path);

bool filter_file_excludes(struct filter_file *filter, const struct names *names);

#endif
