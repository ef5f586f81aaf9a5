/* Text for people, on standard output. It fits the terminal, or the width that COLUMNS gives. In a
 * pipe or a file nothing is cut or wrapped, so that it can be searched. */
#ifndef PAPITRACE_TOOLS_COMMON_TERMINAL_H
#define PAPITRACE_TOOLS_COMMON_TERMINAL_H

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>

#define FULL_NAMES_HELP "neither shorten C++ names nor cut any to fit\n"

void terminal_keep_full_names(void);

/* False if tables are to leave out their lesser columns. */
bool terminal_is_wide(void);

/* A long C++ name without its types. The result lasts as long as the program. */
const char *short_name(const char *name);

/* A row of a table is some cells and then its last column, which loses its middle if it must. */
void print_cells(const char *format, ...) PRINTF_LIKE(1);
void print_last_cell(const char *format, ...) PRINTF_LIKE(1);

/* One line, or several that are indented like the text after the bullet. */
void print_sentence(const char *bullet, const char *format, ...) PRINTF_LIKE(2);

/* Says how many rows of a list were left out, if any. */
void print_rest(size_t count, size_t top, const char *things);

/* Below a million in full, and then as 1.23 M or 45.6 G. */
struct count_text {
    char text[24];
};
struct count_text text_of_count(double count);

#endif
