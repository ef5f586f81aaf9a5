/* The syntax of PAPITRACE_EVENTS. Nothing here depends on the machine, so a formula that is stored
 * in an archive reads the same everywhere. */
#ifndef PAPITRACE_COUNTERS_EVENT_LIST_H
#define PAPITRACE_COUNTERS_EVENT_LIST_H

#include <stdbool.h>
#include <stddef.h>

enum {
    EVENT_ITEM_MAX = 1024
};

/* Like text_next_item, but the commas in "cpu/event=0xc0,umask=1/" and in braces split nothing. */
bool event_list_next(const char **list, char item[EVENT_ITEM_MAX]);

/* If the item has the form NAME=FORMULA, cuts it at the = and returns the formula. Else NULL. */
char *event_split_formula(char *item);

/* Copies the event that `text` starts with, and advances past it. False if there is none. */
bool event_take_from_formula(const char **text, char *event, size_t size);

/* The length of the "pmu/terms/" that `text` starts with, or 0. */
size_t event_pmu_length(const char *text);

enum event_suffix {
    SUFFIX_INSTANT = 1,
    SUFFIX_DOUBLE = 2,
    SUFFIX_NODE = 4
};

/* Cuts suffixes such as "=instant" off the name, and returns which there were. */
unsigned event_take_suffixes(char *name);

/* The privilege levels that an event counts in. */
enum mode {
    MODE_USER = 1,
    MODE_KERNEL = 2,
    MODE_HYPERVISOR = 4
};

/* Cuts the modifiers that choose modes off the name, and changes `modes` as they say. False if
 * there are none. perf's ":k" means the kernel alone, and PAPI's ":k=1" the kernel as well. */
bool event_take_modes(char *name, unsigned *modes);

#endif
