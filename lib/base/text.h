/* Text as people type it: lists, sizes, switches and misspelt names. */
#ifndef PAPITRACE_BASE_TEXT_H
#define PAPITRACE_BASE_TEXT_H

#include "base/compiler.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* snprintf that tells whether the whole text fitted. */
bool text_format(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3);
bool text_append(char *out, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* These ignore or change the case of ASCII letters only, whatever the host's locale. */
bool text_equal_nocase(const char *a, const char *b);
bool text_starts_with_nocase(const char *text, const char *prefix);
bool text_contains_nocase(const char *text, const char *part);
char text_upper(char letter);
char text_lower(char letter);

bool text_ends_with(const char *text, const char *suffix);

/* Removes white space at both ends, in place. */
char *text_trim(char *text);

/* Copies the next item of a list split by commas, semicolons or line ends, and advances `list`.
 * Empty items are skipped. False at the end. */
bool text_next_item(const char **list, char *item, size_t size);

bool text_parse_switch(const char *text, bool *value);

/* "64M", "1.5 GiB" or "4096". Every unit is a power of 1024. */
bool text_parse_size(const char *text, uint64_t *bytes);

/* "30", "1.5 s", "20ms" or "2 min", in nanoseconds. */
bool text_parse_duration(const char *text, uint64_t *ns);

enum {
    SIZE_TEXT_MAX = 24
};
const char *text_of_size(char out[SIZE_TEXT_MAX], uint64_t bytes);

/* A path as one word of a command that the user may paste. */
struct shell_word {
    char text[PATH_MAX];
};
struct shell_word text_for_shell(const char *path);

/* The description of an errno value; unlike strerror, safe in any thread or signal handler. */
const char *text_of_error(int error);

/* Finds the candidate that is closest to a misspelt name. */
struct nearest {
    const char *wanted;
    size_t distance;
    char name[128]; /* empty until a candidate is close enough to be worth suggesting */
};
struct nearest nearest_to(const char *wanted);
void nearest_consider(struct nearest *nearest, const char *candidate);

#endif
