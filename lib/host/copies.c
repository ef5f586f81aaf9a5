#include "host/copies.h"

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void *find_announced(const char *notes, size_t size, size_t alignment)
{
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        const char *name = notes + at + sizeof note;
        size_t content = padded(at + sizeof note + note.n_namesz, alignment);
        at = padded(content + note.n_descsz, alignment);
        int32_t distance;
        if (at > size || note.n_namesz != sizeof COPY_NOTE_NAME ||
            note.n_descsz != sizeof distance || memcmp(name, COPY_NOTE_NAME, note.n_namesz) != 0)
            continue;
        memcpy(&distance, notes + content, sizeof distance);
        return (void *)(notes + content + distance);
    }
    return NULL;
}

/* The first module is the program. */
static int examine_program(struct dl_phdr_info *program, size_t size, void *result)
{
    (void)size;
    void *announced = NULL;
    bool is_this_copy = false;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        uintptr_t start = program->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD)
            is_this_copy |= (uintptr_t)examine_program - start < segment->p_memsz;
        if (segment->p_type == PT_NOTE && !announced)
            announced = find_announced((const char *)start, segment->p_memsz,
                                       segment->p_align == 8 ? 8 : 4);
    }
    *(void **)result = is_this_copy ? NULL : announced;
    return 1;
}

void *copy_in_program(void)
{
    void *announced = NULL;
    dl_iterate_phdr(examine_program, &announced);
    return announced;
}
