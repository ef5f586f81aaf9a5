/* Small things that every subcommand needs. Unlike the library, the command may simply end when
 * memory runs out. */
#ifndef PAPITRACE_TOOLS_SUPPORT_H
#define PAPITRACE_TOOLS_SUPPORT_H

#include "base/buffer.h"

#include <stdio.h>

void *must_have(void *memory) __attribute__((returns_nonnull));
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_of(const char *text);

#define PUSH(buffer, type) ((type *)must_have(BUFFER_PUSH(buffer, type)))

/* Prints text from a trace so that it cannot drive a terminal. */
void print_safely(FILE *out, const char *text);

/* A line of progress on standard error, if that is a terminal and the work takes a while. */
void progress_begin(const char *activity, uint64_t total);
void progress_add(uint64_t amount);
void progress_end(void);

#endif
