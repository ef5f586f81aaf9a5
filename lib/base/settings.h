/* Every PAPITRACE_* setting, defined once in settings.c. */
#ifndef PAPITRACE_BASE_SETTINGS_H
#define PAPITRACE_BASE_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum setting {
    SETTING_OUTPUT,
    SETTING_EVENTS,
    SETTING_CLOCK,
    SETTING_MAX_SIZE,
    SETTING_POLLS,
    SETTING_ENABLE,
    SETTING_STRICT,
    SETTING_QUIET,
    SETTING_COUNT
};

enum setting_type {
    SETTING_IS_TEXT,
    SETTING_IS_SWITCH,
    SETTING_IS_SIZE,
    SETTING_IS_KEYWORD
};

struct setting_definition {
    const char *name;
    enum setting_type type;
    const char *preset;
    const char *help;
    const char *keywords; /* a keyword's value is its position in this list */
    const char *alias;    /* a variable of PAPI's that is read when ours is unset */
    uint64_t smallest, largest;
};

enum clock_keyword {
    CLOCK_KEYWORD_AUTO,
    CLOCK_KEYWORD_MONOTONIC
};

enum polls_keyword {
    POLLS_KEYWORD_FOLD,
    POLLS_KEYWORD_ALL
};

/* The value of the size "none". */
#define SETTING_NO_LIMIT UINT64_MAX

extern const struct setting_definition setting_definitions[SETTING_COUNT];

/* Reads the environment. A bad value or an unknown name draws a notice. Needs the library lock. */
void settings_load(void);

/* Converts trimmed text; on failure, explains what is expected. */
bool setting_parse(enum setting setting, const char *text, uint64_t *number, char *expected,
                   size_t expected_size);

const char *setting_text(enum setting setting);
uint64_t setting_number(enum setting setting);

#endif
