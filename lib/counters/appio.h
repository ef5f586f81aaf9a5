/* PAPI's appio component counts I/O by standing in for read, write and their like. The loader has
 * bound the program's calls long before our instance of it arrives, so they must be led there. */
#ifndef PAPITRACE_COUNTERS_APPIO_H
#define PAPITRACE_COUNTERS_APPIO_H

/* `library` is a handle of the instance. Needs the loader's lock. */
void appio_connect(void *library);

#endif
