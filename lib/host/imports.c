#include "host/imports.h"

#include "base/compiler.h"
#include "base/text.h"
#include "host/mappings.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__x86_64__)
#define IS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#define IS_POINTER(type) ((type) == R_X86_64_64)
#elif defined(__aarch64__)
#define IS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#define IS_POINTER(type) ((type) == R_AARCH64_ABS64)
#elif defined(__powerpc64__)
#define IS_IMPORT(type) ((type) == R_PPC64_JMP_SLOT)
#define IS_POINTER(type) ((type) == R_PPC64_ADDR64)
#else
#define IS_IMPORT(type) false
#define IS_POINTER(type) false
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

/* Where the mapping is unknown it stays writable, as the loader may still bind lazily there. */
static void store(void **slot, void *target, const struct buffer *mappings)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    void *page = (char *)slot - (uintptr_t)slot % page_size;
    if (mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = target;
    struct mapping mapping;
    if (mappings_find(mappings, (uintptr_t)slot, &mapping) && !mapping.writable)
        mprotect(page, page_size, PROT_READ);
}

static const char *version_of(const struct link_map *module, size_t symbol, const char *names)
{
    const ElfW(Half) *indexes = dynamic_address(module, DT_VERSYM);
    const char *next = dynamic_address(module, DT_VERNEED);
    while (indexes && next) {
        const ElfW(Verneed) *library = (const void *)next;
        const ElfW(Vernaux) *version = (const void *)(next + library->vn_aux);
        for (size_t i = 0; i < library->vn_cnt; i++) {
            if (version->vna_other == (indexes[symbol] & 0x7fff))
                return names + version->vna_name;
            version = (const void *)((const char *)version + version->vna_next);
        }
        next = library->vn_next ? next + library->vn_next : NULL;
    }
    return NULL;
}

/* The program may have changed a pointer in its data. Aliases such as PMPI_Send only add a prefix.
 */
static bool still_points_to(void *const *slot, const char *name)
{
    Dl_info info;
    return (uintptr_t)slot % sizeof *slot == 0 && dladdr(*slot, &info) && info.dli_saddr == *slot &&
           info.dli_sname && text_ends_with(info.dli_sname, name);
}

void imports_redirect(const struct link_map *module, import_chooser *choose)
{
    static const ElfW(Sxword) tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = dynamic_address(module, DT_SYMTAB);
    const char *names = dynamic_address(module, DT_STRTAB);
    struct buffer mappings = {0};

    for (size_t table = 0; symbols && names && table < COUNT_OF(tables); table++) {
        const ElfW(Rela) *entries = dynamic_address(module, tables[table][0]);
        size_t count = entries ? dynamic_value(module, tables[table][1]) / sizeof *entries : 0;
        for (size_t i = 0; i < count; i++) {
            bool is_pointer = IS_POINTER(ELF64_R_TYPE(entries[i].r_info));
            if (!is_pointer && !IS_IMPORT(ELF64_R_TYPE(entries[i].r_info)))
                continue;
            size_t symbol = ELF64_R_SYM(entries[i].r_info);
            void **slot = (void **)(module->l_addr + entries[i].r_offset);
            struct import import = {
                names + symbols[symbol].st_name, version_of(module, symbol, names),
                ELF64_ST_BIND(symbols[symbol].st_info) == STB_WEAK, is_pointer ? NULL : *slot};
            void *target = choose(import);
            if (!target || (is_pointer && !still_points_to(slot, import.name)))
                continue;
            if (!mappings.data)
                mappings_read(&mappings);
            store(slot, target == IMPORT_ABSENT ? NULL : target, &mappings);
        }
    }
    buffer_release(&mappings);
}
