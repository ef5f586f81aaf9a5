/* A program or shared library on disk, and what its link-time addresses mean. Use it only inside
 * modules_call_locked. */
#ifndef PAPITRACE_SYMBOLS_BINARY_H
#define PAPITRACE_SYMBOLS_BINARY_H

#include "symbols/debug_info.h"

#include <limits.h>

struct binary {
    char name[NAME_MAX + 1];
    struct elf_file file;
    struct elf_file separate_debug;
    struct elf_symbols symbols;
    struct map functions; /* from a start address to 1 + the index of its symbol */
    struct debug_info debug;
};

/* The texts last until the next lookup. */
struct code_place {
    const char *function; /* as in the source; without a symbol, as in "libm.so.6+0x2a40" */
    const char *symbol;   /* NULL if there is none */
    bool is_outlined;     /* then `function` is the one that it came from, or "" */
    uint64_t size;        /* of the function, or 0 */
    const char *file;     /* "" if unknown */
    uint32_t line;
};

/* A binary that could not be opened still gives names, by `path` and offset. */
bool binary_open(struct binary *binary, const char *path, const char *content_path);
void binary_close(struct binary *binary);

struct code_place binary_function_at(struct binary *binary, uint64_t address);

/* The call into another module that returns to this address. Without a line, `file` has the
 * binary's name and the offset instead. */
struct code_place binary_call_before(struct binary *binary, uint64_t address);

#endif
