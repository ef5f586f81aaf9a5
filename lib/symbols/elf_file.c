#include "symbols/elf_file.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct cursor part_of(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    bool inside = offset <= file->size && size <= file->size - offset;
    return inside ? cursor_over(file->data + offset, size) : cursor_over(NULL, 0);
}

/* Sets `count` to 0 unless the whole table is there, and aligned. */
static const void *table_at(const struct elf_file *file, uint64_t offset, size_t *count,
                            size_t entry_size)
{
    struct cursor table = part_of(file, offset, *count * entry_size);
    *count = offset % sizeof(uintptr_t) == 0 ? cursor_left(&table) / entry_size : 0;
    return *count ? table.next : NULL;
}

static bool read_headers(struct elf_file *file)
{
    const ElfW(Ehdr) *header = file->header = (const void *)file->data;
    if (file->size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != (sizeof(uintptr_t) == 8 ? ELFCLASS64 : ELFCLASS32) ||
        header->e_ident[EI_DATA] != ELFDATA2LSB)
        return false;
    file->segment_count = header->e_phnum;
    file->section_count = header->e_shnum;
    file->segments = table_at(file, header->e_phoff, &file->segment_count, sizeof(ElfW(Phdr)));
    file->sections = table_at(file, header->e_shoff, &file->section_count, sizeof(ElfW(Shdr)));
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    int fd = file_open_to_read(path);
    if (fd < 0)
        return false;
    struct stat status;
    void *data = MAP_FAILED;
    errno = ENOEXEC;

    /* Writable, since libelf updates the header of a section that it decompresses. */
    if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0)
        data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    close(fd);
    if (data == MAP_FAILED)
        return false;
    *file = (struct elf_file){.data = data, .size = (size_t)status.st_size};
    if (!read_headers(file))
        elf_file_close(file);
    return file->data != NULL;
}

void elf_file_close(struct elf_file *file)
{
    if (file->data)
        munmap(file->data, file->size);
    *file = (struct elf_file){0};
}

struct cursor elf_section_content(const struct elf_file *file, const ElfW(Shdr) * section)
{
    return part_of(file, section->sh_offset, section->sh_type == SHT_NOBITS ? 0 : section->sh_size);
}

static struct cursor string_table(const struct elf_file *file, size_t index)
{
    struct cursor none = cursor_over(NULL, 0);
    struct cursor strings =
        index < file->section_count ? elf_section_content(file, &file->sections[index]) : none;
    return cursor_left(&strings) > 0 && strings.end[-1] == '\0' ? strings : none;
}

static const char *string_at(struct cursor strings, size_t offset)
{
    return offset < cursor_left(&strings) ? (const char *)strings.next + offset : "";
}

struct cursor elf_section_named(const struct elf_file *file, const char *name)
{
    for (size_t i = 0; i < file->section_count; i++) {
        struct cursor names = string_table(file, file->header->e_shstrndx);
        if (strcmp(string_at(names, file->sections[i].sh_name), name) == 0)
            return elf_section_content(file, &file->sections[i]);
    }
    return cursor_over(NULL, 0);
}

struct cursor elf_content_at(const struct elf_file *file, uint64_t address)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const ElfW(Phdr) *segment = &file->segments[i];
        uint64_t skipped = address - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && skipped < segment->p_filesz)
            return part_of(file, segment->p_offset + skipped, segment->p_filesz - skipped);
    }
    return cursor_over(NULL, 0);
}

static int32_t word_at(struct cursor content, size_t index)
{
    int32_t word = 0;
    if (index < cursor_left(&content) / sizeof word)
        memcpy(&word, content.next + index * sizeof word, sizeof word);
    return word;
}

/* Linkers write one form of this table: a header of three words, then pairs of words that give a
 * function and its description, relative to the table. */
uint64_t elf_function_start(const struct elf_file *file, uint64_t address)
{
    enum {
        USUAL_ENCODINGS = 0x3b031b01,
        FIRST_PAIR = 3,
        LENGTH_IN_DESCRIPTION = 3
    };
    uint64_t base = 0;
    for (size_t i = 0; i < file->segment_count; i++)
        base = file->segments[i].p_type == PT_GNU_EH_FRAME ? file->segments[i].p_vaddr : base;
    struct cursor table = elf_content_at(file, base);
    size_t after = 0;
    for (size_t end = word_at(table, 0) == USUAL_ENCODINGS ? (uint32_t)word_at(table, 2) : 0;
         after < end;) {
        size_t middle = after + (end - after) / 2;
        if (base + (uint64_t)word_at(table, FIRST_PAIR + 2 * middle) <= address)
            after = middle + 1;
        else
            end = middle;
    }
    if (after == 0)
        return 0;
    size_t pair = FIRST_PAIR + 2 * (after - 1);
    uint64_t start = base + (uint64_t)word_at(table, pair);
    struct cursor description = elf_content_at(file, base + (uint64_t)word_at(table, pair + 1));
    return address - start < (uint32_t)word_at(description, LENGTH_IN_DESCRIPTION) ? start : 0;
}

void elf_identity(const struct elf_file *file, char identity[ELF_IDENTITY_MAX])
{
    enum {
        NOTE_HEADER_SIZE = 16
    };
    struct cursor note = elf_section_named(file, ".note.gnu.build-id");
    identity[0] = '\0';
    for (size_t i = NOTE_HEADER_SIZE; i < cursor_left(&note); i++)
        text_append(identity, ELF_IDENTITY_MAX, "%02x", note.next[i]);
    if (!identity[0] && file->segments)
        text_format(identity, ELF_IDENTITY_MAX, "sum-%016llx",
                    (unsigned long long)hash_bytes(file->segments,
                                                   file->segment_count * sizeof *file->segments));
}

uint64_t elf_address_of(const struct elf_file *file, uint64_t offset)
{
    for (size_t i = 0; i < file->segment_count; i++) {
        const ElfW(Phdr) *segment = &file->segments[i];
        if (segment->p_type == PT_LOAD && offset - segment->p_offset < segment->p_filesz)
            return segment->p_vaddr + (offset - segment->p_offset);
    }
    return offset;
}

struct elf_symbols elf_symbols_of(const struct elf_file *file, ElfW(Word) section_type)
{
    struct elf_symbols symbols = {0};
    for (size_t i = 0; i < file->section_count && symbols.count == 0; i++) {
        const ElfW(Shdr) *section = &file->sections[i];
        if (section->sh_type != section_type)
            continue;
        symbols.count = section->sh_size / sizeof *symbols.entries;
        symbols.entries =
            table_at(file, section->sh_offset, &symbols.count, sizeof *symbols.entries);
        symbols.names = string_table(file, section->sh_link);
    }
    return symbols;
}

const char *elf_symbol_name(const struct elf_symbols *symbols, size_t index)
{
    return index < symbols->count ? string_at(symbols->names, symbols->entries[index].st_name) : "";
}

const char *elf_function_name(const struct elf_symbols *symbols, size_t index)
{
    const ElfW(Sym) *symbol = &symbols->entries[index];
    const char *name = elf_symbol_name(symbols, index);
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_value && name[0] ? name : NULL;
}
