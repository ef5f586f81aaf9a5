/* Which OpenMP runtime serves the program, and what the user should know about that. */
#ifndef PAPITRACE_ADAPTERS_OPENMP_RUNTIMES_H
#define PAPITRACE_ADAPTERS_OPENMP_RUNTIMES_H

/* A runtime takes one tool. This is the other one that the user has asked for, or NULL. */
const char *runtimes_other_tool(void);

#endif
