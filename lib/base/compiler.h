/* The compiler extensions that the library relies on, under plain names. */
#ifndef PAPITRACE_BASE_COMPILER_H
#define PAPITRACE_BASE_COMPILER_H

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define EXPORTED __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* For the few variables that an adapter in a module of its own reads: see mpi_entry/inner.def. The
 * first marks the declaration, and the second follows the definition. */
#ifdef IN_MODULE
#define INNER_DATA
#else
#define INNER_DATA HIDDEN
#endif
#define EXPORT_INNER_DATA(name)                                                                    \
    extern EXPORTED __typeof__(name) papitrace_inner_##name __attribute__((alias(#name)))

/* Initial-exec storage is one instruction away, but scarce, so keep each variable small. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

#endif
