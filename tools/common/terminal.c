#include "common/terminal.h"

#include "base/text.h"
#include "common/support.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    SHORT_ENOUGH = 40,
    WIDE = 100,
    NARROWEST = 40,
    LEAST_OF_A_NAME = 12
};

static bool keeps_full_names;
static size_t column;

void terminal_keep_full_names(void)
{
    keeps_full_names = true;
}

static size_t width(void)
{
    struct winsize size;
    const char *given = getenv("COLUMNS");
    size_t columns = given ? strtoul(given, NULL, 10) : 0;
    if (columns == 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        columns = size.ws_col;
    return columns ? MAX_OF(columns, (size_t)NARROWEST) : SIZE_MAX;
}

bool terminal_is_wide(void)
{
    return width() >= WIDE;
}

/* ---- C++ names ---- */

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Past the bracket that closes the one at `open`, or NULL. */
static const char *past_group(const char *open)
{
    size_t depth = 0;
    size_t parentheses = 0;
    for (const char *next = open; *next; next++) {
        parentheses += (size_t)((*next == '(') - (*next == ')' && parentheses > 0));
        if (*open == '<' && parentheses == 0)
            depth += (size_t)((*next == '<') - (*next == '>'));
        if (depth == 0 && parentheses == 0)
            return next + 1;
    }
    return NULL;
}

static const char *past(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

/* Parameters and template arguments follow a name directly, unlike the file in "init (mesh.c)". */
static void drop_types(const char *name, char *out)
{
    char *end = out;
    for (const char *next = name; *(next = past(next, "(anonymous namespace)::"));) {
        size_t kept = 1;
        const char *symbol = past(next, "operator");
        if (symbol > next && (next == name || !is_in_word(next[-1])))
            kept = (size_t)(symbol - next) + (*symbol == '(' ? (size_t)(past(symbol, "()") - symbol)
                                                             : strspn(symbol, "<>=-"));
        const char *after =
            end > out && end[-1] != ' ' && strchr("<(", *next) ? past_group(next) : NULL;
        if (after) {
            end = stpcpy(end, *next == '<' ? "<>" : "");
            next = past(after, " const");
        } else {
            end = mempcpy(end, next, kept);
            next += kept;
        }
    }
    *end = '\0';
}

/* Only a function template's name begins with its return type. */
static const char *drop_return_type(const char *name)
{
    const char *space = strrchr(name, ' ');
    bool is_template = text_ends_with(name, "<>") && name[0] != '!' && !strstr(name, "operator");
    return is_template && space ? space + 1 : name;
}

const char *short_name(const char *name)
{
    static struct map known;
    size_t length = strlen(name);
    if (keeps_full_names || length <= SHORT_ENOUGH || !strpbrk(name, "<("))
        return name;
    if (!map_get(&known, hash_text(name))) {
        char *shortened = allocate(length + 1, 1);
        drop_types(name, shortened);
        const char *kept = drop_return_type(shortened);
        remember(&known, hash_text(name), (uintptr_t)memmove(shortened, kept, strlen(kept) + 1));
    }
    return (const char *)(uintptr_t)map_get(&known, hash_text(name));
}

/* ---- Lines ---- */

/* A character counts as one column. */
static const char *skip(const char *text, size_t characters)
{
    for (; *text && (characters > 0 || (*text & 0xc0) == 0x80); text++)
        characters -= (*text & 0xc0) != 0x80;
    return text;
}

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xc0) != 0x80;
    return count;
}

#define SAFELY_FORMATTED(text, format)                                                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *raw = text_of_format(format, arguments);                                                 \
    va_end(arguments);                                                                             \
    char *text = safe_for_terminal(raw); /* NOLINT(bugprone-macro-parentheses) */                  \
    free(raw)

void print_cells(const char *format, ...)
{
    SAFELY_FORMATTED(text, format);
    fputs(text, stdout);
    column += count_characters(text);
    free(text);
}

void print_last_cell(const char *format, ...)
{
    SAFELY_FORMATTED(text, format);
    size_t room = MAX_OF(width(), column + 2 + LEAST_OF_A_NAME) - column - 2;
    size_t length = count_characters(text);
    if (length <= room || keeps_full_names)
        printf("  %s\n", text);
    else
        printf("  %.*s...%s\n", (int)(skip(text, (room - 3) / 3) - text), text,
               skip(text, length - (room - 3 - (room - 3) / 3)));
    column = 0;
    free(text);
}

/* A word that is longer than a line stays whole, as it may be a path or a setting to paste. */
void print_sentence(const char *bullet, const char *format, ...)
{
    SAFELY_FORMATTED(text, format);
    size_t room = width() - strlen(bullet);
    const char *rest = text;
    fputs(bullet, stdout);
    while (*skip(rest, room)) {
        const char *limit = skip(rest, room);
        const char *space = memrchr(rest, ' ', (size_t)(limit - rest) + 1);
        space = space ? space : strchr(limit, ' ');
        if (!space)
            break;
        printf("%.*s\n%*s", (int)(space - rest), rest, (int)strlen(bullet), "");
        rest = space + 1;
    }
    puts(rest);
    free(text);
}

void print_rest(size_t count, size_t top, const char *things)
{
    if (count > top)
        printf("  and %zu more %s; --top shows more\n", count - top, things);
}

struct count_text text_of_count(double count)
{
    static const char prefixes[] = "MGTPE";
    struct count_text out;
    double scaled = count / 1e6;
    size_t prefix = 0;
    for (; fabs(scaled) >= 999.5 && prefixes[prefix + 1]; prefix++)
        scaled /= 1000;
    if (fabs(count) >= 1e6)
        text_format(out.text, sizeof out.text, "%.3g %c", scaled, prefixes[prefix]);
    else
        text_format(out.text, sizeof out.text,
                    count == floor(count) || fabs(count) >= 1e3 ? "%.0f" : "%.4g", count);
    return out;
}
