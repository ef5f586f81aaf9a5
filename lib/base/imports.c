#include "base/imports.h"

#include "base/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#elif defined(__aarch64__)
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#elif defined(__powerpc64__)
#define IS_IMPORT(type) ((type) == R_PPC64_JMP_SLOT)
#else
#define IS_IMPORT(type) false
#endif

static uintptr_t dynamic_value(const struct link_map *module, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates these addresses in place, except where the section is read-only. */
static const void *dynamic_address(const struct link_map *module, ElfW(Sxword) tag)
{
    uintptr_t address = dynamic_value(module, tag);
    return (const void *)(address && address < module->l_addr ? module->l_addr + address : address);
}

static bool is_writable(const char *mappings, uintptr_t address)
{
    for (const char *line = mappings; line; line = strchr(line + 1, '\n')) {
        char *rest = NULL;
        uintptr_t start = strtoull(line, &rest, 16);
        uintptr_t end = *rest == '-' ? strtoull(rest + 1, &rest, 16) : 0;
        if (start <= address && address < end)
            return rest[2] == 'w';
    }
    return true; /* unknown, so leave it writable: the loader may still bind lazily there */
}

static void store(void **slot, void *target, const char *mappings)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (char *)slot - (uintptr_t)slot % page_size;
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = target;
    if (!is_writable(mappings, (uintptr_t)slot))
        mprotect(page, page_size, PROT_READ);
}

void imports_redirect(const struct link_map *module, import_chooser *choose)
{
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = dynamic_address(module, DT_SYMTAB);
    const char *names = dynamic_address(module, DT_STRTAB);
    struct buffer mappings = {.paged = true};

    for (size_t table = 0; symbols && names && table < COUNT_OF(tables); table++) {
        const ElfW(Rela) *entries = dynamic_address(module, tables[table][0]);
        size_t count = entries ? dynamic_value(module, tables[table][1]) / sizeof *entries : 0;
        for (size_t i = 0; i < count; i++) {
            if (!IS_IMPORT(ELF64_R_TYPE(entries[i].r_info)))
                continue;
            void *target = choose(names + symbols[ELF64_R_SYM(entries[i].r_info)].st_name);
            if (!target)
                continue;
            if (mappings.size == 0) {
                file_read_all("/proc/self/maps", &mappings);
                buffer_extend(&mappings, 1);
            }
            store((void **)(module->l_addr + entries[i].r_offset), target,
                  mappings.failed ? NULL : (const char *)mappings.data);
        }
    }
    buffer_release(&mappings);
}
