#include "record/filter_file.h"

#include "base/files.h"
#include "base/text.h"
#include "job/notice.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define SPACES " \t\r\n\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum {
    MISTAKES_NAMED_MAX = 10
};

static const char *const block_words[][2] = {
    [OF_NAME] = {"SCOREP_REGION_NAMES_BEGIN", "SCOREP_REGION_NAMES_END"},
    [OF_FILE] = {"SCOREP_FILE_NAMES_BEGIN", "SCOREP_FILE_NAMES_END"}};

struct parser {
    struct filter_file *filter;
    const char *path;
    unsigned line;
    bool starts_line;
    unsigned mistakes;
    enum subject block;
    struct rule rule; /* that the next pattern makes; without a subject, none may follow */
};

static void complain(struct parser *parser, const char *word, const char *problem)
{
    if (++parser->mistakes <= MISTAKES_NAMED_MAX)
        notice("%.500s, line %u: \"%.100s\" %s", parser->path, parser->line, word, problem);
    else if (parser->mistakes == MISTAKES_NAMED_MAX + 1)
        notice("%.500s has more mistakes from line %u on. Is it a filter file?", parser->path,
               parser->line);
}

static bool take_block_word(struct parser *parser, const char *word)
{
    for (enum subject block = OF_NAME; block <= OF_FILE; block++) {
        bool begins = text_equal_nocase(word, block_words[block][0]);
        if (!begins && !text_equal_nocase(word, block_words[block][1]))
            continue;
        if (parser->block != (begins ? OF_NOTHING : block))
            complain(parser, word,
                     begins ? "comes before the last block has ended"
                            : "ends a block that has not begun");
        parser->block = begins ? block : OF_NOTHING;
        parser->rule.subject = OF_NOTHING;
        return true;
    }
    return false;
}

static bool take_keyword(struct parser *parser, const char *word)
{
    bool excludes = strcmp(word, "EXCLUDE") == 0;
    bool mangled = strcmp(word, "MANGLED") == 0;
    if (excludes || strcmp(word, "INCLUDE") == 0)
        parser->rule = (struct rule){.subject = parser->block, .excludes = excludes};
    else if (!mangled && strcmp(word, "DEMANGLED") != 0)
        return false;
    else if (parser->block == OF_NAME && parser->rule.subject != OF_NOTHING)
        parser->rule.subject = mangled ? OF_SYMBOL : OF_NAME;
    else
        complain(parser, word, "is ignored. It goes after INCLUDE or EXCLUDE, among region names");
    return true;
}

/* A pattern is any other word, so a misspelt keyword would otherwise pass in silence. */
static bool resembles_keyword(const struct parser *parser, const char *word)
{
    struct nearest nearest = nearest_to(word);
    nearest_consider(&nearest, "INCLUDE");
    nearest_consider(&nearest, "EXCLUDE");
    bool in_capitals = word[strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ:")] == '\0';
    return strncmp(word, "SCOREP_", 7) == 0 ? text_contains_nocase(word, "_NAME")
                                            : parser->starts_line && nearest.name[0] &&
                                                  nearest.distance <= (in_capitals ? 2U : 0U);
}

/* False if the rest of the line is to be skipped. */
static bool take_word(struct parser *parser, char *word)
{
    if (take_block_word(parser, word))
        return true;
    const char *problem = NULL;
    if (parser->block == OF_NOTHING)
        problem = "is outside any block, so its line is ignored. Put rules between "
                  "SCOREP_REGION_NAMES_BEGIN and SCOREP_REGION_NAMES_END";
    else if (take_keyword(parser, word))
        return true;
    else if (resembles_keyword(parser, word))
        problem = "is no keyword, so its line is ignored. Check its spelling and capitals, or put "
                  "\\ before it if it is a name";
    else if (parser->rule.subject == OF_NOTHING)
        problem = "follows no INCLUDE or EXCLUDE, so its line is ignored";
    else if (strcmp(word, "\\") == 0)
        problem = "is ignored. A rule goes on in the next line without it";
    if (problem) {
        complain(parser, word, problem);
        return false;
    }
    size_t length = strlen(word);
    if (word[length - 1] == ',' && (length == 1 || word[length - 2] != '\\'))
        word[length - 1] = '\0';
    struct rule rule = rule_for(pattern_unquote(word), parser->rule.subject, parser->rule.excludes);
    if (rule.pattern[0])
        buffer_append(&parser->filter->rules, &rule, sizeof rule);
    return true;
}

/* Quotes, parameters and a backslash keep a space or # in a word. The backslash stays there, as
 * fnmatch reads it the same way. */
static char *end_of_word(char *word)
{
    char *next = word + pattern_quoted_length(word);
    while (*next && *next != '#' && !strchr(SPACES, *next)) {
        size_t parameters = pattern_parameters_length(next);
        if (parameters > 0 && !memchr(next, '#', parameters))
            next += parameters;
        else
            next += 1 + (next[0] == '\\' && next[1]);
    }
    return next;
}

static void parse_line(struct parser *parser, char *next)
{
    parser->starts_line = true;
    for (bool more = true; more; parser->starts_line = false) {
        char *word = next + strspn(next, SPACES);
        next = end_of_word(word);
        more = *next && *next != '#';
        *next++ = '\0';
        more = (!word[0] || take_word(parser, word)) && more;
    }
}

static void blank_out(char *text, const char *invisible)
{
    while ((text = strstr(text, invisible)))
        memset(text, ' ', strlen(invisible));
}

void filter_file_parse(struct filter_file *filter, const char *path)
{
    bool has_zero = filter->text.size > 0 && memchr(filter->text.data, 0, filter->text.size);
    if (has_zero)
        notice("the filter %.600s is ignored, as it is not plain text. Save it as UTF-8", path);
    if (has_zero || !buffer_extend(&filter->text, 1))
        return;

    char *line = (char *)filter->text.data;
    blank_out(line, BYTE_ORDER_MARK);
    blank_out(line, NO_BREAK_SPACE);
    struct parser parser = {.filter = filter, .path = path};
    while (*line) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        parser.line++;
        parse_line(&parser, line);
        line = next;
    }
}

void filter_file_load(struct filter_file *filter, const char *path)
{
    buffer_release(&filter->text);
    buffer_release(&filter->rules);
    *filter = (struct filter_file){.text.paged = true, .rules.paged = true};
    if (!path[0])
        return;

    /* A pipe or a device might never end. */
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        notice("the filter %.600s is ignored, as it is no regular file. Check PAPITRACE_FILTER",
               path);
    else if (!file_read_all(path, &filter->text))
        notice("the filter %.600s is ignored, as it cannot be read (%s). Check PAPITRACE_FILTER",
               path, text_of_error(errno));
    else
        filter_file_parse(filter, path);
    if (filter->rules.failed)
        notice("part of the filter %.600s is ignored, because memory has run out", path);
}

/* Among the rules for files, and among the others, the last one that matches decides. */
bool filter_file_excludes(struct filter_file *filter, const struct names *names)
{
    bool excludes[2] = {false, false};
    for (size_t i = 0; i < BUFFER_COUNT(&filter->rules, struct rule); i++) {
        struct rule *rule = &BUFFER_ITEMS(&filter->rules, struct rule)[i];
        if (rule_matches(rule, names))
            excludes[rule->subject == OF_FILE] = rule->excludes;
    }
    return excludes[0] || excludes[1];
}
