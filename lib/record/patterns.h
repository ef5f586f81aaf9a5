/* What one pattern of a filter means. Lists and filter files share this, so they match alike. */
#ifndef PAPITRACE_RECORD_PATTERNS_H
#define PAPITRACE_RECORD_PATTERNS_H

#include <stdbool.h>
#include <stddef.h>

enum subject {
    OF_NOTHING,
    OF_NAME,
    OF_FILE,
    OF_SYMBOL
};

struct rule {
    const char *pattern;
    enum subject subject;
    bool excludes;
    bool is_literal;
    _Atomic bool has_matched;
};

/* The names that a region goes by. */
struct names {
    const char *name;
    const char *symbol; /* may be NULL */
    const char *file;   /* likewise */
};

struct rule rule_for(const char *pattern, enum subject subject, bool excludes);

/* Also remembers that the rule has matched. */
bool rule_matches(struct rule *rule, const struct names *names);

/* The length of what is in quotes at `text`, quotes included, or 0. */
size_t pattern_quoted_length(const char *text);

/* The length of the C++ parameters at `text`, from their "(" on, or 0 if they do not end. */
size_t pattern_parameters_length(const char *text);

/* Drops the quotes around a pattern, in place. */
char *pattern_unquote(char *pattern);

#endif
