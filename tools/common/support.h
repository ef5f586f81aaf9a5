/* Small things that every subcommand needs. Unlike the library, the command may simply end when
 * memory runs out. */
#ifndef PAPITRACE_TOOLS_COMMON_SUPPORT_H
#define PAPITRACE_TOOLS_COMMON_SUPPORT_H

#include "base/buffer.h"
#include "base/compiler.h"
#include "base/map.h"

#include <stdarg.h>
#include <stdio.h>

/* These print an error. The first returns EXIT_FAILURE. */
int fail(const char *format, ...) PRINTF_LIKE(1);
void print_error(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));

void *must_have(void *memory) __attribute__((returns_nonnull));
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
char *copy_of(const char *text);

/* These return a new text, to be freed. */
char *text_of_format(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
char *formatted(const char *format, ...) PRINTF_LIKE(1);

#define PUSH(buffer, type) ((type *)must_have(BUFFER_PUSH(buffer, type)))

#define SORT(buffer, type, compare)                                                                \
    ((buffer)->size ? qsort((buffer)->data, BUFFER_COUNT(buffer, type), sizeof(type), compare)     \
                    : (void)0)

/* Copies the next item out of bytes that may be unaligned. False if none is left. */
bool take_item(struct cursor *in, void *item, size_t size);
#define TAKE(in, item) take_item(in, item, sizeof *(item))

static inline uint64_t key_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

void remember(struct map *map, uint64_t key, uint64_t value);

/* The item that `positions` files under the key; a zeroed new one the first time. */
void *find_or_add(struct buffer *items, struct map *positions, uint64_t key, size_t size);
#define FIND_OR_ADD(items, positions, key, type)                                                   \
    ((__typeof__(type) *)find_or_add(items, positions, key, sizeof(type)))

/* 0 for a file that is missing. */
uint64_t file_size(const char *path);

/* These return copies, to be freed. The second also escapes whatever could drive a terminal. */
char *valid_utf8(const char *text);
char *safe_for_terminal(const char *text);
void print_safely(FILE *out, const char *text);

/* Whole numbers in full, others to twelve digits. */
void print_number(FILE *out, double number);

struct duration_text {
    char text[24];
};
struct duration_text text_of_duration(double seconds);

#endif
