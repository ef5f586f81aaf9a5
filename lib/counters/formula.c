#include "counters/formula.h"

#include "base/text.h"
#include "counters/event_list.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool append(struct formula *formula, char step, double argument)
{
    if (formula->count == FORMULA_STEPS_MAX)
        return false;
    formula->steps[formula->count] = step;
    formula->arguments[formula->count++] = argument;
    return true;
}

static bool starts_number(const char *text)
{
    return strspn(text + (*text == '.'), "0123456789") > 0;
}

/* The host's locale may have another decimal point. glibc's "C" locale is a constant. */
static double take_number(const char **text)
{
    return strtod_l(*text, (char **)text, newlocale(LC_ALL_MASK, "C", NULL));
}

bool formula_from_postfix(struct formula *formula, const char *text, size_t operand_count,
                          double hertz)
{
    size_t depth = 0;
    formula->count = 0;
    while (*(text += strspn(text, "| "))) {
        char step = STEP_NUMBER;
        double argument = hertz;
        if (strchr("+-*/", *text) && depth >= 2) {
            step = *text++;
            depth -= 2;
        } else if (*text == '#') {
            text++;
        } else if (starts_number(text + (*text == 'N'))) {
            if (*text == 'N')
                step = *text++;
            argument = take_number(&text);
        } else {
            return false;
        }
        depth++;
        if ((step == STEP_OPERAND && argument >= (double)operand_count) ||
            !append(formula, step, argument))
            return false;
    }
    return depth == 1;
}

struct parser {
    struct formula *formula;
    const char *rest;
    const char *mistake;
    size_t operand_count, nesting;
    formula_visitor *visit;
    void *context;
};

static void note_mistake(struct parser *parser, const char *mistake)
{
    parser->mistake = parser->mistake ? parser->mistake : mistake;
}

static void put(struct parser *parser, char step, double argument)
{
    if (!append(parser->formula, step, argument))
        note_mistake(parser, "it is too long");
}

/* Takes the next sign if it is one of these. Returns it, or 0. */
static char take_sign(struct parser *parser, const char *signs)
{
    parser->rest += strspn(parser->rest, " \t");
    if (parser->mistake || !*parser->rest || !strchr(signs, *parser->rest))
        return '\0';
    return *parser->rest++;
}

static void parse_event(struct parser *parser)
{
    char event[256];
    if (!event_take_from_formula(&parser->rest, event, sizeof event))
        note_mistake(parser, "an event or a number is missing");
    put(parser, STEP_OPERAND, (double)parser->operand_count++);
    if (parser->operand_count > FORMULA_OPERANDS_MAX)
        note_mistake(parser, "it is too long");
    if (!parser->mistake && parser->visit)
        parser->visit(event, parser->context);
}

static void parse_sum(struct parser *parser);

static void parse_factor(struct parser *parser)
{
    if (++parser->nesting > FORMULA_STEPS_MAX)
        note_mistake(parser, "it is too long");
    if (take_sign(parser, "(")) {
        parse_sum(parser);
        if (!take_sign(parser, ")"))
            note_mistake(parser, "a closing bracket is missing");
    } else if (take_sign(parser, "-")) {
        put(parser, STEP_NUMBER, 0);
        parse_factor(parser);
        put(parser, '-', 0);
    } else if (starts_number(parser->rest)) {
        put(parser, STEP_NUMBER, take_number(&parser->rest));
    } else {
        parse_event(parser);
    }
    parser->nesting--;
}

static void parse_product(struct parser *parser)
{
    parse_factor(parser);
    for (char sign; (sign = take_sign(parser, "*/"));) {
        parse_factor(parser);
        put(parser, sign, 0);
    }
}

static void parse_sum(struct parser *parser)
{
    parse_product(parser);
    for (char sign; (sign = take_sign(parser, "+-"));) {
        parse_product(parser);
        put(parser, sign, 0);
    }
}

const char *formula_from_text(struct formula *formula, const char *text, formula_visitor *visit,
                              void *context)
{
    struct parser parser = {.formula = formula, .rest = text, .visit = visit, .context = context};
    formula->count = 0;
    parse_sum(&parser);
    if (*parser.rest)
        note_mistake(&parser, *parser.rest == ')' ? "an opening bracket is missing"
                                                  : "one of + - * / is missing between two terms");
    if (parser.operand_count == 0)
        note_mistake(&parser, "it names no event");
    return parser.mistake;
}

static double apply(char sign, double left, double right)
{
    switch (sign) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    default:
        return right != 0 ? left / right : NAN;
    }
}

double formula_value(const struct formula *formula, const double *operands)
{
    double beneath[FORMULA_OPERANDS_MAX];
    double top = NAN;
    size_t depth = 0;
    for (size_t i = 0; i < formula->count; i++) {
        char step = formula->steps[i];
        if (step == STEP_NUMBER || step == STEP_OPERAND) {
            beneath[depth++] = top;
            top = formula->arguments[i];
            top = step == STEP_OPERAND ? operands[(size_t)top] : top;
        } else if (depth > 0) {
            top = apply(step, beneath[--depth], top);
        }
    }
    return top;
}

bool formula_is_linear(const struct formula *formula)
{
    /* Each bit tells whether a value on the stack depends on a count. The lowest is the top's. */
    uint64_t varies = 0;
    for (size_t i = 0; i < formula->count; i++) {
        char step = formula->steps[i];
        if ((step == '*' && (varies & 3) == 3) || (step == '/' && (varies & 1)))
            return false;
        if (step == STEP_NUMBER || step == STEP_OPERAND)
            varies = varies << 1 | (step == STEP_OPERAND);
        else
            varies = varies >> 1 | (varies & 1);
    }
    return true;
}
