/* Runs work that may crash or hang, as PAPI's components do, in a child process. */
#ifndef PAPITRACE_TOOLS_COMMON_PROBE_H
#define PAPITRACE_TOOLS_COMMON_PROBE_H

#include <stddef.h>

#define PROBE_OPTION                                                                               \
    {                                                                                              \
        "timeout", required_argument, NULL, 't'                                                    \
    }
#define PROBE_HELP                                                                                 \
    "      --timeout SECONDS   give up on a component that is silent for so long [30]\n"

/* Takes the value of that option. */
void probe_set_timeout(const char *text);

/* Zeroed memory through which the work can answer. */
void *probe_share(size_t size) __attribute__((returns_nonnull));

/* Returns NULL if the work ran to its end, or else what became of it, as in "crashes (Aborted)". */
const char *probe_run(void (*work)(const void *context), const void *context);

/* The work calls this to be given the whole timeout again. */
void probe_note_progress(void);

#endif
