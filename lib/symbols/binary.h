/* A program or shared library on disk, and what its link-time addresses mean. Use it only inside
 * modules_call_locked. */
#ifndef PAPITRACE_SYMBOLS_BINARY_H
#define PAPITRACE_SYMBOLS_BINARY_H

#include "symbols/debug_info.h"

#include <limits.h>

struct binary {
    char name[NAME_MAX + 1];
    struct elf_file file;
    bool has_names;
    bool skips_lines; /* may be set before the names are read */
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

/* Finds its symbols and lines, which takes time, and must come before any lookup. */
void binary_read_names(struct binary *binary, const char *path);
void binary_close(struct binary *binary);

/* 0 if no function is known to hold the address. */
uint64_t binary_function_start(const struct binary *binary, uint64_t address);

struct code_place binary_function_at(struct binary *binary, uint64_t address);

/* The call into another module that returns to this address. Without a line, `file` has the
 * binary's name and the offset instead. */
struct code_place binary_call_before(struct binary *binary, uint64_t address);

/* A function that is active at an instruction, and the line that it has reached. */
struct code_frame {
    const char *function;
    const char *home; /* the name of the file that defines it, or "" */
    const char *file;
    uint32_t line;
    bool is_inlined;
};

/* Gives the function around the address, and then those inlined there, from the outside in. */
typedef void frame_visitor(const struct code_frame *frame, void *context);
void binary_visit_frames(struct binary *binary, uint64_t address, frame_visitor *visit,
                         void *context);

#endif
