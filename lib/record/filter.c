#include "record/filter.h"

#include "base/hash.h"
#include "base/map.h"
#include "base/text.h"
#include "job/notice.h"
#include "job/settings.h"
#include "record/filter_file.h"

#include <fnmatch.h>
#include <string.h>

enum {
    UNMATCHED_NAMED_MAX = 20
};

enum source {
    FROM_FILE,
    FROM_INCLUDE,
    FROM_EXCLUDE,
    SOURCE_COUNT
};

static const enum setting settings[SOURCE_COUNT] = {SETTING_FILTER, SETTING_INCLUDE,
                                                    SETTING_EXCLUDE};
static struct filter_file sources[SOURCE_COUNT];

static size_t rule_count(enum source source)
{
    return BUFFER_COUNT(&sources[source].rules, struct rule);
}

static struct rule *rule_at(enum source source, size_t index)
{
    return &BUFFER_ITEMS(&sources[source].rules, struct rule)[index];
}

/* Quotes and a C++ function's parameters keep their commas. */
static void load_list(enum source source)
{
    struct filter_file *list = &sources[source];
    const char *text = setting_text(settings[source]);
    filter_file_load(list, "");
    buffer_append(&list->text, text, strlen(text) + 1);
    for (char *next = list->text.failed ? NULL : (char *)list->text.data; next;) {
        char *item = next + strspn(next, ",; \t\r\n");
        for (next = item + pattern_quoted_length(item); !strchr(",;\n", *next);)
            next += MAX_OF(pattern_parameters_length(next), (size_t)1);
        bool is_last = *next == '\0';
        *next = '\0';
        next = is_last ? NULL : next + 1;
        struct rule rule =
            rule_for(pattern_unquote(text_trim(item)), OF_NAME, source == FROM_EXCLUDE);
        if (rule.pattern[0])
            buffer_append(&list->rules, &rule, sizeof rule);
    }
    if (list->text.failed || list->rules.failed)
        notice("part of %s is ignored, because memory has run out",
               setting_definitions[settings[source]].name);
}

void filter_load(void)
{
    char path[PATH_MAX] = "";
    const char *given = setting_text(SETTING_FILTER);
    bool is_given = setting_number(SETTING_ENABLE) && given[0];
    bool is_absolute = is_given && setting_make_absolute(path, SETTING_FILTER, given);
    filter_file_load(&sources[FROM_FILE], is_given && !is_absolute ? given : path);
    load_list(FROM_INCLUDE);
    load_list(FROM_EXCLUDE);
}

/* In a list, a glob too may name a C++ function without its parameters. */
static bool matches_any(enum source source, const struct names *names)
{
    bool any = false;
    for (size_t i = 0; i < rule_count(source); i++) {
        struct rule *rule = rule_at(source, i);
        char glob[1024];
        bool matches = rule_matches(rule, names) ||
                       (names->symbol && text_format(glob, sizeof glob, "%s(*)*", rule->pattern) &&
                        fnmatch(glob, names->name, 0) == 0);
        if (matches)
            rule->has_matched = true;
        any |= matches;
    }
    return any;
}

static bool is_own_code(const struct region *region)
{
    return paradigm_traits(region->paradigm)->is_programs_own;
}

/* Every rule is tried, as one that a later rule overrides has still matched. */
bool filter_admits(const struct region *region)
{
    struct names names = {region->name, region->symbol, region->file};
    bool is_included = matches_any(FROM_INCLUDE, &names) || rule_count(FROM_INCLUDE) == 0;
    bool is_excluded = matches_any(FROM_EXCLUDE, &names);
    is_excluded |= is_own_code(region) && filter_file_excludes(&sources[FROM_FILE], &names);
    return is_included && !is_excluded;
}

static uint64_t key_of(enum source source, const struct rule *rule)
{
    return hash_mix(hash_text(rule->pattern), source + 1);
}

static void pack_matches(void *unused, struct buffer *message)
{
    (void)unused;
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        for (size_t i = 0; i < rule_count(source); i++)
            if (rule_at(source, i)->has_matched)
                buffer_put_number(message, key_of(source, rule_at(source, i)));
}

static void adopt_matches(void *unused, struct cursor *message)
{
    (void)unused;
    struct map keys = {0};
    while (cursor_left(message) > 0 && !message->failed)
        map_put(&keys, cursor_number(message), 1);
    for (enum source source = 0; source < SOURCE_COUNT; source++)
        for (size_t i = 0; i < rule_count(source); i++)
            if (map_get(&keys, key_of(source, rule_at(source, i))))
                rule_at(source, i)->has_matched = true;
    map_release(&keys);
}

void filter_merge_matches(const struct crew *crew)
{
    crew_reduce(crew, adopt_matches, pack_matches, NULL);
}

static void advise(enum source source, const struct rule *rule, char *advice, size_t size)
{
    struct nearest nearest = nearest_to(rule->pattern);
    bool is_beyond_files = false;
    for (uint32_t id = 1; id <= REGION_ID_MAX && regions_by_id[id]; id++) {
        const struct region *region = regions_by_id[id];
        const char *subject = rule->subject == OF_FILE ? region->file : region->name;
        is_beyond_files |= source == FROM_FILE && !is_own_code(region) && subject &&
                           fnmatch(rule->pattern, subject, 0) == 0;
        if (subject && strlen(rule->pattern) < sizeof nearest.name)
            nearest_consider(&nearest, subject);
    }
    if (is_beyond_files)
        text_append(advice, size,
                    ". A filter file leaves MPI and OpenMP alone; use PAPITRACE_EXCLUDE");
    else if (nearest.name[0])
        text_append(advice, size, ". The nearest is \"%s\"", nearest.name);
    if (strchr(rule->pattern, source == FROM_FILE ? ',' : ' ') && !strchr(rule->pattern, '('))
        text_append(advice, size, ". If these are several names, put %s between them",
                    source == FROM_FILE ? "spaces" : "commas");
}

void filter_report_unmatched(void)
{
    size_t count = 0;
    for (enum source source = 0; source < SOURCE_COUNT; source++) {
        for (size_t i = 0; i < rule_count(source); i++) {
            const struct rule *rule = rule_at(source, i);
            char advice[320] = "";
            if (rule->has_matched || ++count > UNMATCHED_NAMED_MAX)
                continue;
            advise(source, rule, advice, sizeof advice);
            notice("\"%.200s\" in %s matched no region%s", rule->pattern,
                   setting_definitions[settings[source]].name, advice);
        }
    }
    if (count > UNMATCHED_NAMED_MAX)
        notice("%zu more patterns matched no region", count - UNMATCHED_NAMED_MAX);
}
