#include "job/settings.h"

#include "base/environment.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/pages.h"
#include "base/text.h"
#include "job/notice.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "PAPITRACE_"
#define MILLISECONDS(count) ((uint64_t)(count)*1000000)
#define KIB(count) ((uint64_t)(count) << 10)

const struct setting_definition setting_definitions[SETTING_COUNT] = {
    [SETTING_OUTPUT] = {PREFIX "OUTPUT", SETTING_IS_TEXT, "", .help = "folder of the trace",
                        .alias = "PAPI_OUTPUT_DIRECTORY"},
    [SETTING_EVENTS] = {PREFIX "EVENTS", SETTING_IS_TEXT, "", .help = "counters to record, or none",
                        .alias = "PAPI_EVENTS"},
    [SETTING_DOMAIN] = {PREFIX "DOMAIN", SETTING_IS_KEYWORD, "user", .help = "CPU mode to count in",
                        .keywords = "user, kernel, both|all"},
    [SETTING_MULTIPLEX] = {PREFIX "MULTIPLEX", SETTING_IS_SWITCH, "off",
                           .help = "estimate more counters than the CPU has",
                           .alias = "PAPI_MULTIPLEX"},
    [SETTING_RDPMC] = {PREFIX "RDPMC", SETTING_IS_SWITCH, "on",
                       .help = "read hardware counters without a system call"},
    [SETTING_BACKEND] = {PREFIX "BACKEND", SETTING_IS_KEYWORD, "auto",
                         .help = "who reads the CPU's counters", .keywords = "auto, papi"},
    [SETTING_INCLUDE] = {PREFIX "INCLUDE", SETTING_IS_TEXT, "",
                         .help = "record only regions that match these globs"},
    [SETTING_EXCLUDE] = {PREFIX "EXCLUDE", SETTING_IS_TEXT, "",
                         .help = "leave out regions that match these globs"},
    [SETTING_FILTER] = {PREFIX "FILTER", SETTING_IS_TEXT, "",
                        .help = "a filter file in Score-P's format"},
    [SETTING_THROTTLE] = {PREFIX "THROTTLE", SETTING_IS_SWITCH, "on",
                          .help = "only count very frequent, very short functions"},
    [SETTING_SAMPLE] = {PREFIX "SAMPLE", SETTING_IS_RATE, "auto",
                        .help = "sample functions: on, off or a rate; auto is on under run",
                        .smallest = 2, .largest = 10000},
    [SETTING_CONTEXTS] = {PREFIX "CONTEXTS", SETTING_IS_SWITCH, "off",
                          .help = "put samples on the timeline, as calling contexts"},
    [SETTING_IO] = {PREFIX "IO", SETTING_IS_SWITCH, "on", .help = "record file I/O under run"},
    [SETTING_OPENMP_RUNTIME] = {PREFIX "OPENMP_RUNTIME", SETTING_IS_TEXT, "",
                                .help = "the library that run --openmp preloads"},
    [SETTING_CLOCK] = {PREFIX "CLOCK", SETTING_IS_KEYWORD, "auto", .help = "clock for timestamps",
                       .keywords = "auto, monotonic"},
    [SETTING_FINISH] = {PREFIX "FINISH", SETTING_IS_KEYWORD, "now",
                        .help = "when the archive is written", .keywords = "now, later"},
    [SETTING_JOURNAL_DIR] = {PREFIX "JOURNAL_DIR", SETTING_IS_TEXT, "",
                             .help = "node-local storage for the newest events"},
    [SETTING_SYNC_INTERVAL] = {PREFIX "SYNC_INTERVAL", SETTING_IS_DURATION, "30s",
                               .help = "how often node-local events are copied to the folder",
                               .smallest = MILLISECONDS(100), .largest = MILLISECONDS(3600000)},
    [SETTING_MODE] = {PREFIX "MODE", SETTING_IS_KEYWORD, "trace",
                      .help = "a long timeline, or 1 MiB of it beside the totals",
                      .keywords = "trace, profile"},
    [SETTING_MAX_SIZE] = {PREFIX "MAX_SIZE", SETTING_IS_SIZE, "2G",
                          .help = "budget for one process's timeline, or none", .smallest = KIB(64),
                          .largest = SETTING_NO_LIMIT},
    [SETTING_POLLS] = {PREFIX "POLLS", SETTING_IS_KEYWORD, "fold",
                       .help = "count MPI polls that find nothing, or record each",
                       .keywords = "fold, all"},
    [SETTING_ARCHIVE_NAME] = {PREFIX "ARCHIVE_NAME", SETTING_IS_FILE_NAME, "traces",
                              .help = "name of the archive in its folder"},
    [SETTING_DESCRIPTION] = {PREFIX "DESCRIPTION", SETTING_IS_TEXT, "",
                             .help = "the archive's description"},
    [SETTING_MACHINE_NAME] = {PREFIX "MACHINE_NAME", SETTING_IS_TEXT, "",
                              .help = "the archive's machine name"},
    [SETTING_EVENT_CHUNK_SIZE] = {PREFIX "EVENT_CHUNK_SIZE", SETTING_IS_SIZE, "256K",
                                  .help = "OTF2's chunk size for events", .smallest = KIB(256),
                                  .largest = KIB(16384)},
    [SETTING_DEFINITION_CHUNK_SIZE] = {PREFIX "DEFINITION_CHUNK_SIZE", SETTING_IS_SIZE, "256K",
                                       .help = "OTF2's least chunk size for definitions",
                                       .smallest = KIB(256), .largest = KIB(16384)},
    [SETTING_ENABLE] = {PREFIX "ENABLE", SETTING_IS_SWITCH, "on", .help = "trace at all"},
    [SETTING_STRICT] = {PREFIX "STRICT", SETTING_IS_SWITCH, "off",
                        .help = "end the program if something is wrong at start-up"},
    [SETTING_QUIET] = {PREFIX "QUIET", SETTING_IS_SWITCH, "off",
                       .help = "print nothing on standard error"},
};

static struct {
    _Atomic(const char *) text;
    _Atomic uint64_t number;
    const char *override;
} values[SETTING_COUNT];

static bool parse_keyword(const char *keywords, const char *text, uint64_t *position)
{
    char keyword[32];
    for (*position = 0; text_next_item(&keywords, keyword, sizeof keyword); ++*position) {
        char *rest = NULL;
        for (char *word = strtok_r(keyword, "|", &rest); word; word = strtok_r(NULL, "|", &rest))
            if (text_equal_nocase(text, word))
                return true;
    }
    return false;
}

static bool parse_size(const struct setting_definition *definition, const char *text,
                       uint64_t *bytes, char *expected, size_t expected_size)
{
    char smallest[SIZE_TEXT_MAX];
    char largest[SIZE_TEXT_MAX];
    text_of_size(smallest, definition->smallest);
    if (definition->largest == SETTING_NO_LIMIT)
        text_format(expected, expected_size, "a size from %s, such as 500M, or none", smallest);
    else
        text_format(expected, expected_size, "a size from %s to %s", smallest,
                    text_of_size(largest, definition->largest));
    *bytes = SETTING_NO_LIMIT;
    return (text_equal_nocase(text, "none") || text_parse_size(text, bytes)) &&
           *bytes >= definition->smallest && *bytes <= definition->largest;
}

/* A 1 means "on", as it does for every switch. */
static bool parse_rate(const struct setting_definition *definition, const char *text,
                       uint64_t *hertz)
{
    bool on = false;
    if (text_equal_nocase(text, "auto") || text_parse_switch(text, &on)) {
        *hertz = text_equal_nocase(text, "auto") ? SETTING_AUTOMATIC : on * SETTING_USUAL_RATE;
        return true;
    }
    size_t digits = strspn(text, "0123456789");
    const char *unit = text + digits + strspn(text + digits, " ");
    bool is_kilo = text_lower(unit[0]) == 'k';
    for (size_t i = 0; i < MIN_OF(digits, (size_t)9); i++)
        *hertz = *hertz * 10 + (uint64_t)(text[i] - '0');
    *hertz *= is_kilo ? 1000 : 1;
    return (!unit[is_kilo] || text_equal_nocase(unit + is_kilo, "Hz")) &&
           *hertz >= definition->smallest && *hertz <= definition->largest;
}

bool setting_parse(enum setting setting, const char *text, uint64_t *number, char *expected,
                   size_t expected_size)
{
    const struct setting_definition *definition = &setting_definitions[setting];
    bool on = false;
    *number = 0;
    switch (definition->type) {
    case SETTING_IS_SWITCH:
        text_format(expected, expected_size, "on or off");
        if (!text_parse_switch(text, &on))
            return false;
        *number = on;
        return true;
    case SETTING_IS_SIZE:
        return parse_size(definition, text, number, expected, expected_size);
    case SETTING_IS_DURATION:
        text_format(expected, expected_size, "a time from 100ms to 1h, such as 30s");
        return text_parse_duration(text, number) && *number >= definition->smallest &&
               *number <= definition->largest;
    case SETTING_IS_RATE:
        text_format(expected, expected_size, "on, off, or samples a second from 2 to 10000");
        return parse_rate(definition, text, number);
    case SETTING_IS_KEYWORD:
        text_format(expected, expected_size, "one of %s", definition->keywords);
        return parse_keyword(definition->keywords, text, number);
    case SETTING_IS_FILE_NAME:
        text_format(expected, expected_size, "a short file name without a folder, such as run1");
        return text[0] && text[0] != '.' && !strchr(text, '/') && strlen(text) <= 100 &&
               strcmp(text, "journals") != 0 && strcmp(text, "children") != 0;
    case SETTING_IS_TEXT:
        break;
    }
    return true;
}

/* A trimmed, lasting copy of a value; NULL if it is unset or blank. */
static const char *keep_value(const char *value)
{
    char *copy = value ? permanent_copy(value) : NULL;
    if (value && !copy)
        notice("a setting is ignored because memory has run out");
    return copy && text_trim(copy)[0] ? copy : NULL;
}

static void load(enum setting setting)
{
    const struct setting_definition *definition = &setting_definitions[setting];
    const char *name = definition->name;
    const char *text = values[setting].override;
    if (!text)
        text = keep_value(environment_get(name));
    if (!text && definition->alias) {
        name = definition->alias;
        text = keep_value(environment_get(name));
    }
    char expected[128];
    uint64_t number = 0;
    if (text && !setting_parse(setting, text, &number, expected, sizeof expected)) {
        notice("%s=%.100s is not understood: give %s. Using %s", name, text, expected,
               definition->preset);
        text = NULL;
    }
    if (!text)
        setting_parse(setting, definition->preset, &number, expected, sizeof expected);
    values[setting].number = number;
    values[setting].text = text ? text : definition->preset;
}

bool setting_override(enum setting setting, const char *value)
{
    const char *text = keep_value(value);
    char expected[128];
    uint64_t number;
    if (text && !setting_parse(setting, text, &number, expected, sizeof expected)) {
        say("%s=%.100s is not understood: give %s", setting_definitions[setting].name, text,
            expected);
        return false;
    }
    values[setting].override = value && !text ? setting_definitions[setting].preset : text;
    return true;
}

enum setting setting_named(const char *name, const char **nearest)
{
    name += text_starts_with_nocase(name, PREFIX) ? strlen(PREFIX) : 0;
    struct nearest search = nearest_to(name);
    search.distance = SIZE_MAX;
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        size_t before = search.distance;
        nearest_consider(&search, setting_definitions[setting].name + strlen(PREFIX));
        if (search.distance < before)
            *nearest = setting_definitions[setting].name;
        if (search.distance == 0)
            return setting;
    }
    return SETTING_COUNT;
}

static void check_name(const char *assignment)
{
    char name[128];
    const char *nearest = "";
    text_format(name, sizeof name, "%.*s", (int)strcspn(assignment, "="), assignment);
    setting_named(name, &nearest);
    if (strcmp(name, nearest) != 0)
        notice("%s is not a setting, and is ignored. The nearest is %s", name, nearest);
}

void settings_load_values(void)
{
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        load(setting);
}

void settings_load(void)
{
    load(SETTING_QUIET);
    load(SETTING_ENABLE);
    notices_set_quiet(setting_number(SETTING_QUIET) || !setting_number(SETTING_ENABLE));
    settings_load_values();
    for (char *const *assignment = environment_list(); *assignment; assignment++)
        if (text_starts_with_nocase(*assignment, PREFIX))
            check_name(*assignment);
}

uint64_t setting_in_environment(enum setting setting)
{
    const char *given = environment_get(setting_definitions[setting].name);
    char text[128];
    char expected[128];
    uint64_t number = 0;
    text_format(text, sizeof text, "%s", given ? given : "");
    if (!setting_parse(setting, text_trim(text), &number, expected, sizeof expected))
        setting_parse(setting, setting_definitions[setting].preset, &number, expected,
                      sizeof expected);
    return number;
}

uint64_t settings_hash_environment(void)
{
    uint64_t hash = 0;
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
        const struct setting_definition *definition = &setting_definitions[setting];
        const char *text = environment_get(definition->name);
        text = !text && definition->alias ? environment_get(definition->alias) : text;
        hash = hash_mix(hash, hash_text(text ? text : ""));
    }
    return hash;
}

const char *setting_text(enum setting setting)
{
    return values[setting].text ? values[setting].text : setting_definitions[setting].preset;
}

static char first_directory[PATH_MAX];
static const char *first_values[SETTING_COUNT];

__attribute__((constructor(101))) static void note_what_the_user_typed(void)
{
    if (!getcwd(first_directory, sizeof first_directory))
        first_directory[0] = '\0';
    for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
        first_values[setting] = environment_get(setting_definitions[setting].name);
}

bool setting_make_absolute(char out[PATH_MAX], enum setting setting, const char *path)
{
    const char *now = environment_get(setting_definitions[setting].name);
    const char *first = first_values[setting];
    bool is_users = !values[setting].override && first_directory[0] &&
                    (now && first ? strcmp(now, first) == 0 : now == first);
    return is_users ? path_resolve(out, first_directory, path) : path_make_absolute(out, path);
}

uint64_t setting_number(enum setting setting)
{
    return values[setting].number;
}
