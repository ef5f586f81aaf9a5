/* A second instance of a shared library, with state of its own, in any namespace. */
#ifndef PAPITRACE_HOST_LIBRARY_COPY_H
#define PAPITRACE_HOST_LIBRARY_COPY_H

#include <limits.h>
#include <stdbool.h>

#define LIBRARY_COPY_PREFIX "/proc/self/fd/"

/* Copies the library into memory, and gives the path to load the copy from. The copy calls its own
 * functions, and is never taken for the original. It cannot find libraries through $ORIGIN, so
 * those must be loaded first. Sets errno if it fails. */
bool library_copy(const char *original, char copy[PATH_MAX]);

#endif
