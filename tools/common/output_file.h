/* A file that a command writes. It appears under its name only once it is whole. */
#ifndef PAPITRACE_TOOLS_COMMON_OUTPUT_FILE_H
#define PAPITRACE_TOOLS_COMMON_OUTPUT_FILE_H

#include <stdio.h>

/* "-" is standard output. */
FILE *output_begin(const char *path);
void output_commit(FILE *out);

#endif
