/* This process's journal: its directory and its log. Every function needs the library lock. */
#ifndef PAPITRACE_JOURNAL_JOURNAL_H
#define PAPITRACE_JOURNAL_JOURNAL_H

#include "base/buffer.h"
#include "base/compiler.h"
#include "journal/format.h"

/* Starts the log in an existing, empty directory. Sets errno on failure. */
bool journal_open(const char *directory, uint64_t max_size, const char *window_directory);

/* In a forked child, this leaves the parent's files as they are. */
void journal_close(void);

bool journal_is_open(void);
const char *journal_directory(void);
bool journal_move(const char *directory);

/* An entry is put into the returned buffer, and is on disk once journal_entry_commit returns true.
 * Without an open journal the entry is discarded. */
struct buffer *journal_entry(enum entry_kind kind);
bool journal_entry_commit(void);

/* Logs an entry that holds only numbers. */
bool journal_log_numbers(enum entry_kind kind, const uint64_t *numbers, size_t count);
#define JOURNAL_LOG(kind, ...)                                                                     \
    journal_log_numbers(kind, (const uint64_t[]){__VA_ARGS__},                                     \
                        sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

/* Returns the point's tick. */
uint64_t journal_log_clock_point(void);

/* The gaps grow with the run, so even a killed process has points far enough apart to give its tick
 * rate precisely. The tick at which the next is due may be read without the lock. */
void journal_log_clock_point_now_and_then(void);
extern HIDDEN _Atomic uint64_t journal_clock_point_due;

/* Only for flushing, since the host may close it at any time. */
int journal_log_descriptor(void);

#endif
