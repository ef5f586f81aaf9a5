/* Says where the threads of a job that died were last. */
#ifndef PAPITRACE_TOOLS_COMMANDS_FINISH_PLACES_H
#define PAPITRACE_TOOLS_COMMANDS_FINISH_PLACES_H

#include "status/survey.h"

void places_print(const struct survey *survey);

#endif
