/* The journal's log, which holds all that is not an event: definitions, clock points and notices.
 *
 * Any thread may log at any time. That keeps errno, and takes little of its stack. An entry is on
 * disk once its function returns true. Without an open journal it is discarded. */
#ifndef PAPITRACE_JOURNAL_LOG_H
#define PAPITRACE_JOURNAL_LOG_H

#include "base/compiler.h"
#include "journal/format.h"

#include <stdbool.h>
#include <string.h>

/* Only journal.c opens and closes the log. Opening returns 0 or an errno. */
int journal_log_open(const char *directory);
void journal_log_close(void);

/* A field is a number, or that many bytes after it. */
struct log_field {
    uint64_t number;
    const void *bytes;
};

static inline struct log_field log_number(uint64_t number)
{
    return (struct log_field){number, NULL};
}

static inline struct log_field log_bytes(const void *bytes, size_t size)
{
    return (struct log_field){size, bytes};
}

static inline struct log_field log_text(const char *text)
{
    return log_bytes(text, strlen(text) + 1);
}

bool journal_log(enum entry_kind kind, const struct log_field *fields, size_t count);

#define JOURNAL_LOG(kind, ...)                                                                     \
    journal_log(kind, (const struct log_field[]){__VA_ARGS__},                                     \
                sizeof((const struct log_field[]){__VA_ARGS__}) / sizeof(struct log_field))

/* Returns the point's tick. */
uint64_t journal_log_clock_point(void);

/* Logs a clock point if journal_clock_point_due has passed. The gaps grow with the run, so even a
 * killed process has points far enough apart to give its tick rate precisely. */
void journal_log_clock_point_if_due(void);
extern HIDDEN _Atomic uint64_t journal_clock_point_due;

/* The tick of the journal's first clock point. */
uint64_t journal_log_first_tick(void);

/* Logs the process's resident memory, at gaps that grow with the run. */
void journal_log_memory_if_due(void);

/* The descriptor serves only for flushing, since the host may close it at any time. */
int journal_log_descriptor(void);

#endif
