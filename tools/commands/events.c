/* papitrace events: lists what can be counted here, by trying each known name. */
#include "common/command.h"
#include "common/probe.h"

#include "base/buffer.h"
#include "base/map.h"
#include "common/support.h"
#include "counters/catalog.h"
#include "counters/components.h"
#include "counters/papi_library.h"
#include "counters/selection.h"
#include "job/settings.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each source of events is tried in a process of its own, and adds to this. */
static struct listing {
    const char *pattern;
    bool shows_failures;
    size_t counted, failed;
    char first_failure[COUNTER_NAME_MAX + REASON_MAX + 8];
} * listing;

struct names {
    struct map seen;
    struct buffer texts;
};

static bool matches(const char *name)
{
    return text_contains_nocase(name, listing->pattern) ||
           fnmatch(listing->pattern, name, FNM_CASEFOLD) == 0;
}

static void collect(const char *name, void *context)
{
    struct names *names = context;
    probe_note_progress();
    if (!matches(name) || map_get(&names->seen, hash_text(name)))
        return;
    map_put(&names->seen, hash_text(name), 1);
    buffer_put_text(&names->texts, name);
}

static void note_failure(const char *name, const char *reason)
{
    if (listing->failed++ == 0)
        text_format(listing->first_failure, sizeof listing->first_failure, "%s: %s", name, reason);
    if (listing->shows_failures)
        printf("%-40s NOT COUNTED: %s\n", name, reason);
}

static void try_event(const void *name)
{
    char reason[REASON_MAX];
    struct counters *counters = selection_open_one(name, reason);
    if (counters) {
        listing->counted++;
        printf("%-40s %s\n", (const char *)name, counters->list[0].definition.description);
    } else {
        note_failure(name, reason);
    }
    counters_close(counters);
    probe_note_progress();
}

static void try_set(const struct event_set_name *set)
{
    char working[512] = "";
    char item[COUNTER_NAME_MAX];
    char reason[REASON_MAX] = "";
    for (const char *rest = set->events; text_next_item(&rest, item, sizeof item);) {
        char *others = NULL;
        char *name = strtok_r(item, "|", &others);
        while (name && !selection_can_count(name, reason))
            name = strtok_r(NULL, "|", &others);
        if (name)
            text_append(working, sizeof working, "%s%s", working[0] ? ", " : "", name);
    }
    if (working[0]) {
        listing->counted++;
        printf("%-40s A set; here it gives %s\n", set->name, working);
    } else {
        note_failure(set->name, reason);
    }
}

static void try_sets(const void *unused)
{
    (void)unused;
    for (size_t i = 0; i < named_set_count; i++)
        if (matches(named_sets[i].name))
            try_set(&named_sets[i]);
}

/* NULL stands for the kernel's generic events. */
static void try_component(const void *component)
{
    struct names names = {0};
    if (component)
        catalog_visit(component, collect, &names);
    else
        catalog_visit_generic(collect, &names);
    for (struct cursor rest = cursor_over(names.texts.data, names.texts.size); cursor_left(&rest);)
        try_event(cursor_text(&rest));
    map_release(&names.seen);
    buffer_release(&names.texts);
}

static void probe(void (*work)(const void *), const char *subject, const char *what)
{
    const char *trouble = probe_run(work, subject);
    if (trouble)
        fail("%s%s %s, so its events are not all listed", subject ? subject : "", what, trouble);
}

static void probe_component(const char *name)
{
    probe(try_component, name, ", a component of PAPI,");
}

static void probe_all(void)
{
    char asked[COUNTER_NAME_MAX];
    if (component_asked_by(listing->pattern, asked) && papi_component_named(asked)) {
        probe_component(asked);
        return;
    }
    probe(try_sets, NULL, "PAPI");
    probe(try_component, NULL, "the kernel's PMU");
    probe_component(CPU_COMPONENT);
    const char *name;
    for (int index = 0; (name = papi_component_at(index)); index++)
        if (strcmp(name, CPU_COMPONENT) != 0)
            probe_component(name);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"all", no_argument, NULL, 'a'}, PROBE_OPTION, {0}};
    listing = probe_share(sizeof *listing);
    for (int option; (option = next_option(argc, argv, "a", options)) != -1;) {
        if (option == 'a')
            listing->shows_failures = true;
        else
            probe_set_timeout(optarg);
    }
    if (argc - optind > 1)
        usage_error("give at most one pattern, in quotes if it has a *");
    listing->pattern = optind < argc ? argv[optind] : "";

    settings_load();
    probe_all();
    /* It may be a name with modifiers, or misspelt. */
    if (listing->counted + listing->failed == 0 && listing->pattern[0])
        probe(try_event, listing->pattern, " is tried by itself, but PAPI");
    if (listing->counted == 0)
        return fail("nothing that matches can be counted. %s", listing->first_failure);
    if (listing->failed > 0 && !listing->shows_failures)
        fprintf(stderr, "%zu more events are known but cannot be counted here; --all says why.\n",
                listing->failed);
    return EXIT_SUCCESS;
}

const struct command events_command = {
    .name = "events",
    .summary = "list what can be counted on this machine",
    .usage = "[--all] [--timeout SECONDS] [PATTERN]",
    .help = "Tries every known event, and lists those that work, for PAPITRACE_EVENTS. PATTERN is\n"
            "part of a name, or a glob. Run it on a compute node, which may differ from the login\n"
            "node. A program's own software-defined events exist only inside that program.\n\n"
            "  -a, --all               also list the events that do not work, each with its "
            "reason\n" PROBE_HELP,
    .run = run};
