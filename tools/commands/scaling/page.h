/* A study as one HTML file, with charts and tables and without a script. */
#ifndef PAPITRACE_TOOLS_COMMANDS_SCALING_PAGE_H
#define PAPITRACE_TOOLS_COMMANDS_SCALING_PAGE_H

#include "commands/scaling/study.h"

#include <stdio.h>

void study_as_page(const struct study *study, FILE *out);

#endif
