#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char white_space[] = " \t\r\n";

bool text_format(char *out, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

bool text_append(char *out, size_t size, const char *format, ...)
{
    size_t used = strlen(out);
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out + used, size - used, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size - used;
}

char text_upper(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

char text_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

bool text_starts_with_nocase(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (text_upper(*text) != text_upper(*prefix))
            return false;
    return true;
}

bool text_equal_nocase(const char *a, const char *b)
{
    return text_starts_with_nocase(a, b) && a[strlen(b)] == '\0';
}

bool text_contains_nocase(const char *text, const char *part)
{
    while (!text_starts_with_nocase(text, part))
        if (*text++ == '\0')
            return false;
    return true;
}

char *text_trim(char *text)
{
    const char *start = text + strspn(text, white_space);
    size_t length = strlen(start);
    while (length > 0 && strchr(white_space, start[length - 1]))
        length--;
    memmove(text, start, length);
    text[length] = '\0';
    return text;
}

bool text_next_item(const char **list, char *item, size_t size)
{
    *list += strspn(*list, ",; \t\r\n");
    size_t length = strcspn(*list, ",;\n");
    text_format(item, size, "%.*s", (int)length, *list);
    text_trim(item);
    *list += length;
    return length > 0;
}

bool text_parse_switch(const char *text, bool *value)
{
    static const char *const words[][2] = {
        {"0", "1"}, {"no", "yes"}, {"off", "on"}, {"false", "true"}, {"n", "y"}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (text_equal_nocase(text, words[i][0]) || text_equal_nocase(text, words[i][1])) {
            *value = text_equal_nocase(text, words[i][1]);
            return true;
        }
    }
    return false;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* Returns what follows the number and its white space, or NULL. Unlike strtod it knows no locale.
 */
static const char *parse_amount(const char *text, double *value)
{
    if (!is_digit(text[*text == '.']))
        return NULL;
    for (*value = 0; is_digit(*text); text++)
        *value = *value * 10 + (*text - '0');
    if (*text == '.') {
        double weight = 1;
        for (text++; is_digit(*text); text++) {
            weight /= 10;
            *value += (*text - '0') * weight;
        }
    }
    return text + strspn(text, white_space);
}

bool text_parse_duration(const char *text, uint64_t *ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},   {"s", 1e9}, {"sec", 1e9}, {"seconds", 1e9}, {"ms", 1e6},
                 {"us", 1e3}, {"ns", 1},  {"m", 60e9},  {"min", 60e9},    {"h", 3600e9}};
    double value = 0;
    const char *unit = parse_amount(text, &value);
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        if (text_equal_nocase(unit, units[i].name) && value * units[i].ns < 0x1p63) {
            *ns = (uint64_t)(value * units[i].ns);
            return true;
        }
    }
    return false;
}

bool text_parse_size(const char *text, uint64_t *bytes)
{
    double value = 0;
    text = parse_amount(text, &value);
    if (!text)
        return false;

    static const char units[] = "KMGT";
    const char *unit = *text ? strchr(units, text_upper(*text)) : NULL;
    if (unit) {
        value *= (double)(UINT64_C(1024) << (10 * (unit - units)));
        text += text_upper(text[1]) == 'I' ? 2 : 1;
    }
    if ((*text && !text_equal_nocase(text, "B")) || value >= 0x1p63)
        return false;
    *bytes = (uint64_t)value;
    return true;
}

const char *text_of_size(char out[SIZE_TEXT_MAX], uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && bytes >> (10 * unit) >= 10240)
        unit++;
    text_format(out, SIZE_TEXT_MAX, "%llu %s", (unsigned long long)(bytes >> (10 * unit)),
                units[unit]);
    return out;
}

const char *text_of_error(int error)
{
#ifdef HAVE_STRERRORDESC_NP
    const char *description = strerrordesc_np(error);
    return description ? description : "unknown error";
#else
    return strerror(error);
#endif
}

struct nearest nearest_to(const char *wanted)
{
    return (struct nearest){.wanted = wanted, .distance = strlen(wanted) / 2 + 1};
}

/* Levenshtein's distance, row by row. */
void nearest_consider(struct nearest *nearest, const char *candidate)
{
    size_t length = strlen(candidate);
    size_t row[sizeof nearest->name];
    if (length >= COUNT_OF(row))
        return;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (const char *letter = nearest->wanted; *letter; letter++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (text_upper(*letter) != text_upper(candidate[j - 1]));
            diagonal = row[j];
            row[j] = MIN_OF(replaced, MIN_OF(row[j], row[j - 1]) + 1);
        }
    }
    if (row[length] < nearest->distance) {
        nearest->distance = row[length];
        memcpy(nearest->name, candidate, length + 1);
    }
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

struct shell_word text_for_shell(const char *path)
{
    struct shell_word word = {""};
    const char *quote = strpbrk(path, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") ? "'" : "";
    text_append(word.text, sizeof word.text, "%s", quote);
    for (size_t length; *path; path += length + (path[length] != '\0')) {
        length = strcspn(path, "'");
        text_append(word.text, sizeof word.text, "%.*s%s", (int)length, path,
                    path[length] ? "'\\''" : "");
    }
    text_append(word.text, sizeof word.text, "%s", quote);
    return word;
}
