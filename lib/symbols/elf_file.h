/* An ELF file of this machine's kind, mapped whole. Nothing in it is trusted. */
#ifndef PAPITRACE_SYMBOLS_ELF_FILE_H
#define PAPITRACE_SYMBOLS_ELF_FILE_H

#include "base/buffer.h"

#include <link.h>

struct elf_file {
    uint8_t *data; /* NULL if not open */
    size_t size;
    const ElfW(Ehdr) * header;
    const ElfW(Phdr) * segments;
    const ElfW(Shdr) * sections;
    size_t segment_count, section_count;
};

struct elf_symbols {
    const ElfW(Sym) * entries;
    size_t count;
    struct cursor names;
};

/* Keeps no descriptor. Sets errno on failure, to ENOEXEC for a file of another kind. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);

/* These give an empty result where the file has no such thing. */
struct cursor elf_section_content(const struct elf_file *file, const ElfW(Shdr) * section);
struct cursor elf_section_named(const struct elf_file *file, const char *name);
struct cursor elf_content_at(const struct elf_file *file, uint64_t address);
struct elf_symbols elf_symbols_of(const struct elf_file *file, ElfW(Word) section_type);

/* The function's name, or NULL if the symbol is not a function with an address. */
const char *elf_function_name(const struct elf_symbols *symbols, size_t index);
const char *elf_symbol_name(const struct elf_symbols *symbols, size_t index);

/* Where the function around an address starts, by the table for unwinding, which survives strip.
 * 0 if the table does not cover it. */
uint64_t elf_function_start(const struct elf_file *file, uint64_t address);

/* Tells this build of a file from any other: its build id in hexadecimal, or else a sum of its
 * headers after a "sum-". */
enum {
    ELF_IDENTITY_MAX = 132
};
void elf_identity(const struct elf_file *file, char identity[ELF_IDENTITY_MAX]);

/* The link-time address of a position in the file. */
uint64_t elf_address_of(const struct elf_file *file, uint64_t offset);

#endif
