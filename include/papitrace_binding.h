/* What a binding for another language needs beyond papitrace.h. The same conventions hold. */
#ifndef PAPITRACE_BINDING_H
#define PAPITRACE_BINDING_H

#include "papitrace.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A region for a function, which its name, file and line identify together. 0 on failure. */
PAPITRACE_FUNCTION(papitrace_region, papitrace_function_define,
                   (const char *name, const char *file, int line),
                   ((void)name, (void)file, (void)line, 1));

/* Ends a region while those begun inside it stay open, as coroutines need. Their visits are split.
 */
PAPITRACE_FUNCTION(int, papitrace_region_leave_overlapping, (papitrace_region region),
                   ((void)region, 0));

/* Names this thread's location, with up to 63 bytes. */
PAPITRACE_FUNCTION(int, papitrace_thread_name, (const char *name), ((void)name, 0));

/* For a library that is loaded late: routes the MPI calls of all loaded and future modules through
 * papitrace. If MPI is running already, every rank must call this; they meet at their next MPI
 * call. */
PAPITRACE_FUNCTION(int, papitrace_attach_mpi, (void), 0);

/* Makes this process part of a family, before the trace starts. `default_folder` stands in for an
 * unset PAPITRACE_OUTPUT, and a relative one counts from its parent directory. A worker writes
 * under children/, as a forked process does. At exit, the parent writes the traces of those workers
 * that ended without doing so. */
PAPITRACE_FUNCTION(int, papitrace_join_family, (const char *default_folder, int is_worker),
                   ((void)default_folder, (void)is_worker, 0));

#ifdef __cplusplus
}
#endif

#endif
