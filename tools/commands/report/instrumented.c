#include "commands/report/instrumented.h"

#include "base/compiler.h"
#include "symbols/machine_code.h"

#include <string.h>

#define HOOK_NAME "__cyg_profile_func_enter"

static void find_slots(struct enter_hook *hook, const struct elf_file *file)
{
    static const char *const tables[COUNT_OF(hook->slots)] = {".rela.plt", ".rela.dyn"};
    struct elf_symbols imports = elf_symbols_of(file, SHT_DYNSYM);
    for (size_t table = 0; table < COUNT_OF(tables); table++) {
        ElfW(Rela) entry;
        for (struct cursor rest = elf_section_named(file, tables[table]);
             cursor_left(&rest) >= sizeof entry; rest.next += sizeof entry) {
            memcpy(&entry, rest.next, sizeof entry);
            if (strcmp(elf_symbol_name(&imports, ELF64_R_SYM(entry.r_info)), HOOK_NAME) == 0)
                hook->slots[table] = entry.r_offset;
        }
    }
}

bool enter_hook_find(struct enter_hook *hook, const struct binary *binary)
{
    *hook = (struct enter_hook){0};
    find_slots(hook, &binary->file);
    for (size_t i = 0; i < binary->symbols.count; i++)
        if (strcmp(elf_symbol_name(&binary->symbols, i), HOOK_NAME) == 0)
            hook->address = binary->symbols.entries[i].st_value;
    return hook->address || hook->slots[0] || hook->slots[1];
}

static bool goes_through_slot(const struct enter_hook *hook, const struct elf_file *file,
                              uint64_t address)
{
    uint64_t slot = machine_code_slot_at(file, address);
    return slot && (slot == hook->slots[0] || slot == hook->slots[1]);
}

/* On a CPU whose code is not read here, every function counts. */
bool is_instrumented(const struct enter_hook *hook, const struct binary *binary,
                     const ElfW(Sym) * function)
{
    const struct elf_file *file = &binary->file;
    if (!machine_code_is_readable(file))
        return function->st_size > 0;
    for (uint64_t offset = 0; offset < MIN_OF(function->st_size, file->size); offset++) {
        uint64_t address = function->st_value + offset;
        uint64_t target = machine_code_call_at(file, address);
        if (target ? target == hook->address || goes_through_slot(hook, file, target)
                   : goes_through_slot(hook, file, address))
            return true;
    }
    return false;
}
