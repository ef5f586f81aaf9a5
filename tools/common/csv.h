/* Writes cells that a spreadsheet takes for what they are. */
#ifndef PAPITRACE_TOOLS_COMMON_CSV_H
#define PAPITRACE_TOOLS_COMMON_CSV_H

#include <stdio.h>

/* Quotes the text. An apostrophe is put before one that would be taken for a formula. So that a
 * reader can undo that, it is also put before a text that has only apostrophes ahead of such a
 * start. */
void csv_text(FILE *out, const char *text);

/* These begin with the comma. A number that is not finite gives an empty cell. */
void csv_next_text(FILE *out, const char *text);
void csv_next_number(FILE *out, double number);

/* A cell of the heading, with its comma. */
void csv_next_heading(FILE *out, const char *prefix, const char *name, const char *suffix);

#endif
