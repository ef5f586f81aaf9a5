/* Arithmetic over counts: PAPI's derived events, and the formulas that users name. */
#ifndef PAPITRACE_COUNTERS_FORMULA_H
#define PAPITRACE_COUNTERS_FORMULA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    FORMULA_STEPS_MAX = 64,
    FORMULA_OPERANDS_MAX = FORMULA_STEPS_MAX / 2
};

/* The steps are in postfix order. One that is no operator pushes a number or an operand. */
enum {
    STEP_NUMBER = '0',
    STEP_OPERAND = 'N'
};

struct formula {
    size_t count;
    char steps[FORMULA_STEPS_MAX];
    double arguments[FORMULA_STEPS_MAX]; /* the number, or the operand's place */
};

/* Reads PAPI's notation, as in "N0|N1|2|*|+|", where # stands for `hertz`. False unless it is well
 * formed, and names only operands below `operand_count`. */
bool formula_from_postfix(struct formula *formula, const char *text, size_t operand_count,
                          double hertz);

/* Is given each event that a formula names. The first is operand 0, the next 1, and so on. */
typedef void formula_visitor(const char *event, void *context);

/* Reads ordinary notation, as in "(A + 2 * B) / C". Returns NULL, or what is wrong with the text.
 * `visit` may be NULL. */
const char *formula_from_text(struct formula *formula, const char *text, formula_visitor *visit,
                              void *context);

/* A division by zero gives NAN. */
double formula_value(const struct formula *formula, const double *operands);

/* Only such a formula turns running totals into a running total. */
bool formula_is_linear(const struct formula *formula);

#endif
