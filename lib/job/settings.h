/* Every PAPITRACE_* setting, defined once in settings.c. A value is always a valid one, and any
 * thread may read it. In the library, only the session loads and overrides values. */
#ifndef PAPITRACE_JOB_SETTINGS_H
#define PAPITRACE_JOB_SETTINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum setting {
    SETTING_OUTPUT,
    SETTING_EVENTS,
    SETTING_DOMAIN,
    SETTING_MULTIPLEX,
    SETTING_RDPMC,
    SETTING_BACKEND,
    SETTING_INCLUDE,
    SETTING_EXCLUDE,
    SETTING_FILTER,
    SETTING_THROTTLE,
    SETTING_SAMPLE,
    SETTING_CONTEXTS,
    SETTING_IO,
    SETTING_OPENMP_RUNTIME,
    SETTING_CLOCK,
    SETTING_FINISH,
    SETTING_JOURNAL_DIR,
    SETTING_SYNC_INTERVAL,
    SETTING_MODE,
    SETTING_MAX_SIZE,
    SETTING_POLLS,
    SETTING_ARCHIVE_NAME,
    SETTING_DESCRIPTION,
    SETTING_MACHINE_NAME,
    SETTING_EVENT_CHUNK_SIZE,
    SETTING_DEFINITION_CHUNK_SIZE,
    SETTING_ENABLE,
    SETTING_STRICT,
    SETTING_QUIET,
    SETTING_COUNT
};

enum setting_type {
    SETTING_IS_TEXT,
    SETTING_IS_FILE_NAME,
    SETTING_IS_SWITCH,
    SETTING_IS_SIZE,
    SETTING_IS_DURATION, /* in nanoseconds */
    SETTING_IS_RATE,     /* in hertz; 0 for off */
    SETTING_IS_KEYWORD
};

struct setting_definition {
    const char *name;
    enum setting_type type;
    const char *preset;
    const char *help;
    const char *keywords; /* a keyword's value is its position here; | joins synonyms */
    const char *alias;    /* a variable of PAPI's that is read when ours is unset */
    uint64_t smallest, largest;
};

enum backend_keyword {
    BACKEND_KEYWORD_AUTO,
    BACKEND_KEYWORD_PAPI
};

enum clock_keyword {
    CLOCK_KEYWORD_AUTO,
    CLOCK_KEYWORD_MONOTONIC
};

enum domain_keyword {
    DOMAIN_KEYWORD_USER,
    DOMAIN_KEYWORD_KERNEL,
    DOMAIN_KEYWORD_BOTH
};

enum finish_keyword {
    FINISH_KEYWORD_NOW,
    FINISH_KEYWORD_LATER
};

enum mode_keyword {
    MODE_KEYWORD_TRACE,
    MODE_KEYWORD_PROFILE
};

enum polls_keyword {
    POLLS_KEYWORD_FOLD,
    POLLS_KEYWORD_ALL
};

/* The value of the size "none". */
#define SETTING_NO_LIMIT UINT64_MAX

/* The values of the rates "on" and "auto". */
#define SETTING_USUAL_RATE 100U
#define SETTING_AUTOMATIC UINT64_MAX

extern const struct setting_definition setting_definitions[SETTING_COUNT];

/* Reads the environment. A bad value or an unknown name draws a notice. */
void settings_load(void);

/* Only takes the values: it checks no names, and silences nothing. */
void settings_load_values(void);

/* For use before the settings are loaded. A bad value silently gives the preset. */
uint64_t setting_in_environment(enum setting setting);

/* Changes when one of the variables does. */
uint64_t settings_hash_environment(void);

/* Converts trimmed text; on failure, explains what is expected. */
bool setting_parse(enum setting setting, const char *text, uint64_t *number, char *expected,
                   size_t expected_size);

/* Finds a setting by its name, in any letter case, with or without PAPITRACE_. Otherwise returns
 * SETTING_COUNT, and names the nearest. */
enum setting setting_named(const char *name, const char **nearest);

/* Gives a value that wins over the environment from the next load on; NULL takes it back. Says what
 * is wrong with a bad value, and returns false. */
bool setting_override(enum setting setting, const char *value);

const char *setting_text(enum setting setting);
uint64_t setting_number(enum setting setting);

/* A relative path that the setting gave counts from where the program was started, unless the
 * program itself has made the setting. */
bool setting_make_absolute(char out[PATH_MAX], enum setting setting, const char *path);

#endif
