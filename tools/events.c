/* papitrace events: lists what can be counted here, by trying each known name. */
#include "command.h"

#include "base/buffer.h"
#include "base/map.h"
#include "base/settings.h"
#include "counters/backend.h"
#include "counters/catalog.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct listing {
    const char *pattern;
    bool shows_failures;
    struct map seen;
    struct buffer names;
    size_t counted, failed;
    char first_failure[COUNTER_NAME_MAX + REASON_MAX + 8];
};

static bool matches(const struct listing *listing, const char *name)
{
    return text_contains(name, listing->pattern) ||
           fnmatch(listing->pattern, name, FNM_CASEFOLD) == 0;
}

static void collect(const char *name, void *context)
{
    struct listing *listing = context;
    if (!matches(listing, name) || map_get(&listing->seen, hash_text(name)))
        return;
    map_put(&listing->seen, hash_text(name), 1);
    buffer_put_text(&listing->names, name);
}

static void note_failure(struct listing *listing, const char *name, const char *reason)
{
    if (listing->failed++ == 0)
        text_format(listing->first_failure, sizeof listing->first_failure, "%s: %s", name, reason);
    if (listing->shows_failures)
        printf("%-40s NOT COUNTED: %s\n", name, reason);
}

static void try_event(struct listing *listing, const char *name)
{
    struct counter counter;
    char reason[REASON_MAX];
    if (counters_try(name, &counter, reason)) {
        listing->counted++;
        printf("%-40s %s\n", name, counter.description);
    } else {
        note_failure(listing, name, reason);
    }
}

static void list_set(struct listing *listing, const struct event_set_name *set)
{
    char working[512] = "";
    char item[COUNTER_NAME_MAX];
    char reason[REASON_MAX] = "";
    for (const char *rest = set->events; text_next_item(&rest, item, sizeof item);) {
        struct counter counter;
        char *others = NULL;
        char *name = strtok_r(item, "|", &others);
        while (name && !counters_try(name, &counter, reason))
            name = strtok_r(NULL, "|", &others);
        if (name)
            text_append(working, sizeof working, "%s%s", working[0] ? ", " : "", name);
    }
    if (working[0]) {
        listing->counted++;
        printf("%-40s A set; here it gives %s\n", set->name, working);
    } else {
        note_failure(listing, set->name, reason);
    }
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"all", no_argument, NULL, 'a'}, {0}};
    struct listing listing = {.pattern = ""};
    while (next_option(argc, argv, "a", options) != -1)
        listing.shows_failures = true;
    if (argc - optind > 1)
        usage_error("give at most one pattern, in quotes if it has a *");
    if (optind < argc)
        listing.pattern = argv[optind];

    settings_load();
    for (size_t i = 0; i < named_set_count; i++)
        if (matches(&listing, named_sets[i].name))
            list_set(&listing, &named_sets[i]);
    catalog_visit(NULL, collect, &listing);
    struct cursor names = cursor_over(listing.names.data, listing.names.size);
    while (cursor_left(&names) > 0)
        try_event(&listing, cursor_text(&names));
    if (listing.counted + listing.failed == 0 && listing.pattern[0])
        try_event(&listing, listing.pattern); /* it may be a name with modifiers, or misspelt */
    map_release(&listing.seen);
    buffer_release(&listing.names);
    if (listing.counted == 0)
        return fail("nothing that matches can be counted. %s", listing.first_failure);
    if (listing.failed > 0 && !listing.shows_failures)
        fprintf(stderr, "%zu more events are known but cannot be counted here; --all says why.\n",
                listing.failed);
    return EXIT_SUCCESS;
}

const struct command events_command = {
    .name = "events",
    .summary = "list what can be counted on this machine",
    .usage = "[--all] [PATTERN]",
    .help = "Tries every known event, and lists those that work, for PAPITRACE_EVENTS. PATTERN is\n"
            "part of a name, or a glob. Run it on a compute node, which may differ from the login\n"
            "node. A program's own software-defined events exist only inside that program.\n\n"
            "  -a, --all   also list the events that do not work, each with its reason\n",
    .run = run};
