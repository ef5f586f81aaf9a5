#include "record/patterns.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

struct rule rule_for(const char *pattern, enum subject subject, bool excludes)
{
    return (struct rule){pattern, subject, excludes, !strpbrk(pattern, "*?[\\"), false};
}

/* A name that was pasted is taken as it is, even if it has a glob's characters. */
static bool fits(const struct rule *rule, const char *text)
{
    return strcmp(rule->pattern, text) == 0 ||
           (!rule->is_literal && fnmatch(rule->pattern, text, 0) == 0);
}

/* NULL unless it is a Fortran routine, whose symbol is its name with a module or an underscore. */
static const char *fortran_routine(const struct names *names)
{
    if (!names->symbol || strncmp(names->symbol, "_Z", 2) == 0)
        return NULL;
    const char *separator = strrchr(names->name, ':');
    size_t length = strlen(names->name);
    if (separator)
        return separator + 1;
    return strncmp(names->symbol, names->name, length) == 0 &&
                   strcmp(names->symbol + length, "_") == 0
               ? names->name
               : NULL;
}

/* As papitrace report tells functions of one name apart: "init (mesh.c)". */
static bool is_name_with_file(const char *pattern, const struct names *names)
{
    size_t length = strlen(names->name);
    if (!names->file || strncmp(pattern, names->name, length) != 0 ||
        strncmp(pattern + length, " (", 2) != 0)
        return false;
    const char *file = basename(names->file);
    pattern += length + 2;
    return strncmp(pattern, file, strlen(file)) == 0 && strcmp(pattern + strlen(file), ")") == 0;
}

/* The looser forms are for exact names only, as a glob would take in more than was meant. */
static bool fits_a_name(const struct rule *rule, const struct names *names)
{
    const char *pattern = rule->pattern;
    const char *routine = fortran_routine(names);
    if (fits(rule, names->name) || (routine && fits(rule, routine)) ||
        (routine && strstr(pattern, "_MOD_") && fits(rule, names->symbol)))
        return true;
    if (!rule->is_literal)
        return false;
    size_t length = strlen(pattern);
    return (routine &&
            (text_equal_nocase(pattern, routine) || text_equal_nocase(pattern, names->name))) ||
           (names->symbol && strcmp(pattern, names->symbol) == 0) ||
           (names->symbol && strncmp(pattern, names->name, length) == 0 &&
            names->name[length] == '(') ||
           is_name_with_file(pattern, names);
}

bool rule_matches(struct rule *rule, const struct names *names)
{
    bool matches;
    if (rule->subject == OF_FILE)
        matches = names->file && names->file[0] && fits(rule, names->file);
    else if (rule->subject == OF_SYMBOL)
        matches = fits(rule, names->symbol ? names->symbol : names->name);
    else
        matches = fits_a_name(rule, names);
    if (matches)
        rule->has_matched = true;
    return matches;
}

size_t pattern_quoted_length(const char *text)
{
    const char *closing = text[0] == '"' || text[0] == '\'' ? strchr(text + 1, text[0]) : NULL;
    return closing && closing > text + 1 ? (size_t)(closing - text) + 1 : 0;
}

size_t pattern_parameters_length(const char *text)
{
    static const char qualifier[] = " const";
    size_t length = 0;
    for (int depth = 0; length == 0 || depth > 0; length++) {
        if (!text[length] || text[0] != '(')
            return 0;
        depth += (text[length] == '(') - (text[length] == ')');
    }
    bool is_const = strncmp(text + length, qualifier, strlen(qualifier)) == 0 &&
                    strchr(" \t,;", text[length + strlen(qualifier)]);
    return length + (is_const ? strlen(qualifier) : 0);
}

char *pattern_unquote(char *pattern)
{
    size_t length = pattern_quoted_length(pattern);
    if (length == 0 || pattern[length] != '\0')
        return pattern;
    pattern[length - 1] = '\0';
    return pattern + 1;
}
