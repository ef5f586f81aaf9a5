/* Finds the library that belongs to this command, wherever the two have been installed. */
#ifndef PAPITRACE_TOOLS_COMMON_INSTALLATION_H
#define PAPITRACE_TOOLS_COMMON_INSTALLATION_H

#include <limits.h>
#include <stdbool.h>

#define LIBRARY_NAME "libpapitrace.so.0"

/* Finds the library that belongs to this command, also in a build tree or a moved prefix. */
bool installation_library(char path[PATH_MAX]);

#endif
