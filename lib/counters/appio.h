/* PAPI's appio component counts I/O by standing in for read, write and their like. The loader has
 * bound the program's calls long before our instance of it arrives, so they must be led there. */
#ifndef PAPITRACE_COUNTERS_APPIO_H
#define PAPITRACE_COUNTERS_APPIO_H

#include <stdbool.h>

/* `library` is a handle of the instance. False if it hides its functions, as older versions do.
 * Needs the loader's lock. */
bool appio_connect(void *library);

#endif
