#include "counters/selection.h"

#include "base/buffer.h"
#include "counters/catalog.h"
#include "counters/core_types.h"
#include "counters/event_list.h"
#include "counters/node_reader.h"
#include "counters/resolve.h"
#include "job/notice.h"
#include "job/settings.h"

#include <string.h>

#define SOFTWARE_DEFAULTS "perf::TASK-CLOCK, perf::PAGE-FAULTS"

struct named_formula {
    char text[EVENT_ITEM_MAX];
};

static struct buffer chosen = {.paged = true};   /* of struct counter */
static struct buffer formulas = {.paged = true}; /* of struct named_formula */
static bool has_chosen;
static bool node_has_reader;
static bool is_forked_child;

static struct counter *chosen_at(size_t index)
{
    return index < BUFFER_COUNT(&chosen, struct counter)
               ? &BUFFER_ITEMS(&chosen, struct counter)[index]
               : NULL;
}

static bool is_chosen(const char *name)
{
    for (size_t i = 0; chosen_at(i); i++)
        if (text_equal_nocase(chosen_at(i)->name, name))
            return true;
    return false;
}

static struct counters *open_alone(const struct counter *counter, char reason[REASON_MAX])
{
    struct counters *counters = counters_create();
    text_format(reason, REASON_MAX, "it could not be started");
    if (counters && counters_add(counters, counter, reason) && counters_start(counters))
        return counters;
    counters_close(counters);
    return NULL;
}

struct counters *selection_open_one(const char *event, char reason[REASON_MAX])
{
    struct counter counter;
    counter_name(&counter, event);
    return counter_resolve(&counter, reason) ? open_alone(&counter, reason) : NULL;
}

static bool works(struct counters *trial)
{
    counters_close(trial);
    return trial != NULL;
}

bool selection_can_count(const char *event, char reason[REASON_MAX])
{
    return works(selection_open_one(event, reason));
}

/* Multiplexing needs to know how long an event could have run, and only all types together tell. */
static bool check_core_types(const struct counter *counter, char reason[REASON_MAX])
{
    char missed[256];
    if (!core_types_missed_by(counter, missed, sizeof missed))
        return true;
    text_format(reason, REASON_MAX,
                "it does not exist on %s, so it cannot be estimated. Set PAPITRACE_MULTIPLEX=off",
                missed);
    return !setting_number(SETTING_MULTIPLEX);
}

static bool belongs_to_another_process(bool whole_node)
{
    return whole_node && (is_forked_child || !node_reader_is_this_process());
}

/* With `on_trial` there is an alternative to fall back on, so the event must prove itself now. */
static bool choose(const char *event, bool on_trial, char reason[REASON_MAX])
{
    struct counter counter;
    counter_name(&counter, event);
    if (is_chosen(counter.name) || belongs_to_another_process(counter_is_named_for_node(&counter)))
        return true;
    if (chosen_at(COUNTERS_PER_SET_MAX - 1)) {
        text_format(reason, REASON_MAX, "a run records at most %d counters", COUNTERS_PER_SET_MAX);
        return false;
    }
    if (!counter_resolve(&counter, reason) || !check_core_types(&counter, reason))
        return false;
    if (is_chosen(counter.name) || belongs_to_another_process(counter.whole_node))
        return true;
    if (on_trial && !works(open_alone(&counter, reason)))
        return false;
    buffer_append(&chosen, &counter, sizeof counter);
    text_format(reason, REASON_MAX, "memory has run out");
    return !chosen.failed;
}

static void choose_one_of(const char *alternatives)
{
    char reason[REASON_MAX] = "it has no name";
    char event[COUNTER_NAME_MAX];
    for (const char *rest = alternatives; *(rest += strspn(rest, "| "));) {
        size_t length = strcspn(rest, "|");
        text_format(event, sizeof event, "%.*s", (int)length, rest);
        rest += length;
        if (choose(text_trim(event), strchr(alternatives, '|') != NULL, reason))
            return;
    }
    notice("counter %.200s is not recorded: %s", alternatives, reason);
}

static void choose_operand(const char *event, void *name)
{
    char reason[REASON_MAX];
    if (!choose(event, false, reason))
        notice("counter %s is not recorded, so formula %.100s has no value: %s%s", event,
               (const char *)name, reason,
               strchr(event, '-') && text_starts_with_nocase(reason, "no event")
                   ? ". To subtract, put spaces around the minus"
                   : "");
}

const char *selection_formula(size_t index)
{
    return index < BUFFER_COUNT(&formulas, struct named_formula)
               ? BUFFER_ITEMS(&formulas, struct named_formula)[index].text
               : NULL;
}

static void choose_formula(char *name, const char *text)
{
    struct formula formula;
    struct named_formula named;
    text_format(named.text, sizeof named.text, "%s=%s", name, text);
    const char *mistake = formula_from_text(&formula, text, NULL, NULL);
    for (size_t i = 0; selection_formula(i); i++) {
        if (strcmp(selection_formula(i), named.text) == 0)
            return;
        if (strncmp(selection_formula(i), named.text, strlen(name) + 1) == 0)
            mistake = "an earlier formula has that name";
    }
    if (mistake) {
        notice("formula %.300s is ignored: %s. One looks like share=A/(A + B)", named.text,
               mistake);
        return;
    }
    formula_from_text(&formula, text, choose_operand, name);
    buffer_append(&formulas, &named, sizeof named);
}

/* perf puts braces around events that are to be counted together, as all of ours are. */
static void choose_all(const char *list)
{
    char item[EVENT_ITEM_MAX];
    while (event_list_next(&list, item)) {
        const char *formula = event_split_formula(item);
        if (formula) {
            choose_formula(item, formula);
        } else if (catalog_set(item)) {
            choose_all(catalog_set(item));
        } else if (item[0] == '{' && text_ends_with(item, "}") && !strchr(item + 1, '{')) {
            item[strlen(item) - 1] = '\0';
            choose_all(item + 1);
        } else if (text_equal_nocase(item, "none")) {
            notice("\"none\" is ignored in PAPITRACE_EVENTS, since it lists counters too");
        } else {
            choose_one_of(item);
        }
    }
}

/* The kernel's own name for the cycles tells whether they can be counted without loading PAPI. */
static void choose_defaults(void)
{
    char reason[REASON_MAX];
    if (selection_can_count("cycles", reason)) {
        choose_all("ipc");
        return;
    }
    footnote("task clock and page faults are recorded instead of cycles and instructions: %s",
             reason);
    choose_all(SOFTWARE_DEFAULTS);
}

static void remark_on_meanings(void)
{
    char stand_ins[NOTICE_MAX / 2] = "";
    char partial[NOTICE_MAX / 2] = "";
    for (size_t i = 0; chosen_at(i); i++) {
        const struct counter *counter = chosen_at(i);
        char missed[256];
        if (counter->stand_in)
            text_append(stand_ins, sizeof stand_ins, "%s%s for %s", stand_ins[0] ? ", " : "",
                        generic_event_name(counter->stand_in).text, counter->name);
        if (core_types_missed_by(counter, missed, sizeof missed))
            text_append(partial, sizeof partial, "%s%s misses what runs on %s",
                        partial[0] ? "; " : "", counter->name, missed);
    }
    if (stand_ins[0])
        remark("PAPI does not know this CPU, so events of the kernel stand in that may count other "
               "things: %s. A newer PAPI and libpfm4 give the presets' own meaning",
               stand_ins);
    if (partial[0])
        remark("this CPU has several types of core, and %s. Pin the program to the other cores",
               partial);
}

static void choose_once(void)
{
    if (has_chosen)
        return;
    has_chosen = true;
    buffer_clear(&chosen);
    buffer_clear(&formulas);
    if (setting_number(SETTING_BACKEND) == BACKEND_KEYWORD_PAPI &&
        setting_number(SETTING_MULTIPLEX))
        notice("PAPITRACE_MULTIPLEX is ignored, as PAPI scales whole totals, which moves counts "
               "between regions. Unset PAPITRACE_BACKEND to multiplex");
    const char *list = setting_text(SETTING_EVENTS);
    if (event_list_next(&(const char *){list}, (char[EVENT_ITEM_MAX]){0}))
        choose_all(list);
    else
        choose_defaults();
    remark_on_meanings();
}

struct counters *selection_open(void)
{
    if (!selection_is_wanted())
        return NULL;
    choose_once();
    struct counters *counters = counters_create();
    if (!counters) {
        notice("a thread records no counters, because memory has run out");
        return NULL;
    }
    counters->reads_node = !node_has_reader;
    node_has_reader = true;
    for (size_t i = 0; chosen_at(i); i++) {
        char reason[REASON_MAX];
        if ((!chosen_at(i)->whole_node || counters->reads_node) &&
            !counters_add(counters, chosen_at(i), reason))
            notice("counter %s is not recorded: %s", chosen_at(i)->name, reason);
    }
    if (counters->count > 0 && counters_start(counters)) {
        counters_maintain(counters);
        return counters;
    }
    if (counters->count > 0)
        notice("a thread records no counters, because they could not be started together. Ask for "
               "fewer in PAPITRACE_EVENTS");
    selection_close(counters);
    return NULL;
}

void selection_close(struct counters *counters)
{
    if (counters && counters->reads_node)
        node_has_reader = is_forked_child;
    counters_close(counters);
}

void selection_forget(void)
{
    has_chosen = false;
}

void selection_note_fork(void)
{
    is_forked_child = node_has_reader = true;
}

bool selection_is_wanted(void)
{
    char item[16];
    const char *list = setting_text(SETTING_EVENTS);
    return !text_next_item(&list, item, sizeof item) || !text_equal_nocase(item, "none") ||
           text_next_item(&list, item, sizeof item);
}
