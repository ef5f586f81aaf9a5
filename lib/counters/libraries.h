/* Private copies of PAPI and libpfm4, loaded with dlmopen into a namespace of their own.
 *
 * PAPI runs one event set per component and thread, and PAPI_shutdown frees everything. Sharing an
 * instance with a program that uses PAPI itself would therefore break one side or the other.
 * Every function needs the library lock. */
#ifndef PAPITRACE_COUNTERS_LIBRARIES_H
#define PAPITRACE_COUNTERS_LIBRARIES_H

/* Loads the libraries at the first call, and readies them for this thread. NULL if not found. */
void *private_symbol(const char *name);

/* Why PAPI could not be loaded, or "". */
const char *private_papi_error(void);

#endif
