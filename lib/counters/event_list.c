#include "counters/event_list.h"

#include "base/text.h"

#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define WORD LETTERS "0123456789"

/* "p" asks for precise samples, which makes no difference to a count. */
#define MODE_LETTERS "ukhpUK"

/* In "a/b/c" and "x=a/b,y=c/d" the slashes divide, which shows in what follows the second. */
size_t event_pmu_length(const char *text)
{
    size_t length = strspn(text, WORD);
    if (!strspn(text, LETTERS) || text[length] != '/' || !strspn(text + length + 1, LETTERS " "))
        return 0;
    size_t terms = strspn(text + length + 1, WORD "=,.- ");
    length += terms + 1;
    if (text[length++] != '/')
        return 0;
    const char *after = text + length + (text[length] == ':');
    after += strspn(after, MODE_LETTERS);
    return strchr(",;\r\n|)}+-*/=", after[strspn(after, " \t")]) ? length : 0;
}

/* The length of a part that no comma inside it splits. */
static size_t part_length(const char *text)
{
    const char *closing = *text == '{' ? strchr(text, '}') : NULL;
    size_t length = closing ? (size_t)(closing - text) : event_pmu_length(text);
    return length ? length : MAX_OF(strspn(text, WORD "-.:"), 1U);
}

bool event_list_next(const char **list, char item[EVENT_ITEM_MAX])
{
    const char *start = *list + strspn(*list, ",; \t\r\n");
    for (*list = start; !strchr(",;\n", **list);)
        *list += part_length(*list);
    text_format(item, EVENT_ITEM_MAX, "%.*s", (int)(*list - start), start);
    text_trim(item);
    return *list > start;
}

char *event_split_formula(char *item)
{
    char *sign = item + strspn(item, WORD "-.% \t");
    if (sign == item || *sign != '=' || !strpbrk(sign, "+-*/(") || strchr(sign, '|'))
        return NULL;
    *sign = '\0';
    text_trim(item);
    return text_trim(sign + 1);
}

/* A hyphen joins the words of a name such as page-faults, but no preset has one. */
static size_t name_length(const char *text)
{
    size_t length = event_pmu_length(text);
    bool has_hyphens = length == 0 && !text_starts_with_nocase(text, "PAPI_");
    length += strspn(text + length, WORD ".:=");
    while (has_hyphens && length > 0 && text[length] == '-' && strspn(text + length + 1, LETTERS))
        length += 1 + strspn(text + length + 1, WORD ".:=");
    return length;
}

bool event_take_from_formula(const char **text, char *event, size_t size)
{
    const char *closing = **text == '{' ? strchr(*text, '}') : NULL;
    const char *start = *text + (closing != NULL);
    size_t length = closing ? (size_t)(closing - start) : name_length(start);
    text_format(event, size, "%.*s", (int)length, start);
    *text = start + length + (closing != NULL);
    return text_trim(event)[0] != '\0';
}

/* Any other = belongs to a modifier, as in "cycles:u=1". */
unsigned event_take_suffixes(char *name)
{
    unsigned suffixes = 0;
    for (char *sign; (sign = strrchr(name, '='));) {
        text_trim(sign + 1);
        if (text_equal_nocase(sign, "=instant"))
            suffixes |= SUFFIX_INSTANT;
        else if (text_equal_nocase(sign, "=double"))
            suffixes |= SUFFIX_DOUBLE;
        else if (text_equal_nocase(sign, "=node"))
            suffixes |= SUFFIX_NODE;
        else if (!text_equal_nocase(sign, "=delta"))
            break;
        *sign = '\0';
        text_trim(name);
    }
    return suffixes;
}

static unsigned mode_of(char letter)
{
    letter = text_upper(letter);
    return letter == 'U'   ? MODE_USER
           : letter == 'K' ? MODE_KERNEL
           : letter == 'H' ? MODE_HYPERVISOR
                           : 0;
}

/* Where the name's last modifier begins, or NULL. Only a PMU's terms need no colon after them. */
static char *last_modifier(char *name)
{
    char *colon = strrchr(name, ':');
    if (colon)
        return colon > name && colon[-1] != ':' ? colon + 1 : NULL;
    size_t length = event_pmu_length(name);
    return length ? name + length : NULL;
}

bool event_take_modes(char *name, unsigned *modes)
{
    unsigned alone = 0;
    unsigned added = 0;
    unsigned removed = 0;
    for (char *modifier; (modifier = last_modifier(name)) && *modifier;) {
        unsigned mode = mode_of(*modifier);
        if (mode && strcmp(modifier + 1, "=1") == 0)
            added |= mode;
        else if (mode && strcmp(modifier + 1, "=0") == 0)
            removed |= mode;
        else if (modifier[strspn(modifier, MODE_LETTERS)] != '\0')
            break;
        else
            for (const char *letter = modifier; *letter; letter++)
                alone |= mode_of(*letter);
        modifier[-(modifier[-1] == ':')] = '\0';
    }
    *modes = ((alone ? alone : *modes) | added) & ~removed;
    if (*modes == 0)
        *modes = (MODE_USER | MODE_KERNEL) & ~removed;
    return (alone | added | removed) != 0;
}
