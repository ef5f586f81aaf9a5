#include "host/program_notes.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

struct program {
    const ElfW(Phdr) * segments;
    size_t count;
    uintptr_t bias;
};

static struct program find_program(void)
{
    return (struct program){(const void *)getauxval(AT_PHDR), getauxval(AT_PHNUM),
                            _r_debug.r_map ? _r_debug.r_map->l_addr : 0};
}

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

struct cursor program_note(const char *owner, uint32_t type)
{
    struct program program = find_program();
    for (const ElfW(Phdr) *segment = program.segments; segment < program.segments + program.count;
         segment++) {
        const char *notes = (const char *)(program.bias + segment->p_vaddr);
        size_t alignment = segment->p_align == 8 ? 8 : 4;
        ElfW(Nhdr) note;
        for (size_t at = 0; segment->p_type == PT_NOTE && at + sizeof note <= segment->p_memsz;) {
            memcpy(&note, notes + at, sizeof note);
            const char *name = notes + at + sizeof note;
            size_t content = padded(at + sizeof note + note.n_namesz, alignment);
            at = padded(content + note.n_descsz, alignment);
            if (at <= segment->p_memsz && note.n_type == type &&
                note.n_namesz == strlen(owner) + 1 && memcmp(name, owner, note.n_namesz) == 0)
                return cursor_over(notes + content, note.n_descsz);
        }
    }
    return cursor_over(NULL, 0);
}

bool program_holds(uintptr_t address)
{
    struct program program = find_program();
    for (size_t i = 0; i < program.count; i++)
        if (program.segments[i].p_type == PT_LOAD &&
            address - program.bias - program.segments[i].p_vaddr < program.segments[i].p_memsz)
            return true;
    return false;
}
