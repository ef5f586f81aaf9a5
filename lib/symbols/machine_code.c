#include "symbols/machine_code.h"

#include "base/compiler.h"

#include <string.h>

static bool is_for(const struct elf_file *file, ElfW(Half) machine)
{
    return file->data && file->header->e_machine == machine;
}

bool machine_code_is_readable(const struct elf_file *file)
{
    return is_for(file, EM_X86_64) || is_for(file, EM_AARCH64);
}

/* What the instruction refers to, if it has this opcode and then a 32-bit distance. */
static uint64_t x86_64_operand(struct cursor code, uint64_t address, const char *opcode)
{
    size_t length = strlen(opcode);
    int32_t distance;
    if (cursor_left(&code) < length + sizeof distance || memcmp(code.next, opcode, length) != 0)
        return 0;
    memcpy(&distance, code.next + length, sizeof distance);
    return address + length + sizeof distance + (uint64_t)(int64_t)distance;
}

static uint32_t aarch64_word(struct cursor code, size_t index)
{
    uint32_t word = 0;
    if (cursor_left(&code) >= (index + 1) * sizeof word)
        memcpy(&word, code.next + index * sizeof word, sizeof word);
    return word;
}

static uint64_t sign_extended(uint64_t value, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

uint64_t machine_code_call_at(const struct elf_file *file, uint64_t address)
{
    struct cursor code = elf_content_at(file, address);
    if (is_for(file, EM_X86_64))
        return x86_64_operand(code, address, "\xe8");
    uint32_t word = is_for(file, EM_AARCH64) && address % 4 == 0 ? aarch64_word(code, 0) : 0;
    return (word & 0xfc000000) == 0x94000000 ? address + 4 * sign_extended(word, 26) : 0; /* bl */
}

uint64_t machine_code_call_before(const struct elf_file *file, uint64_t address)
{
    return machine_code_call_at(file, address - (is_for(file, EM_X86_64) ? 5 : 4));
}

/* An adrp and an ldr, perhaps after a bti. */
static uint64_t aarch64_slot(struct cursor code, uint64_t address)
{
    size_t first = aarch64_word(code, 0) == 0xd503245f;
    uint32_t page = aarch64_word(code, first);
    uint32_t load = aarch64_word(code, first + 1);
    if ((page & 0x9f000000) != 0x90000000 || (load & 0xffc00000) != 0xf9400000)
        return 0;
    uint64_t pages = sign_extended((page >> 5 << 2) | (page >> 29 & 3), 21);
    return (((address + 4 * first) >> 12) + pages) * 4096 + (load >> 10 & 0xfff) * 8;
}

uint64_t machine_code_slot_at(const struct elf_file *file, uint64_t address)
{
    /* call, jmp, endbr64 and jmp, endbr64 and bnd jmp */
    static const char *const opcodes[] = {"\xff\x15", "\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
                                          "\xf3\x0f\x1e\xfa\xf2\xff\x25"};
    struct cursor code = elf_content_at(file, address);
    uint64_t slot = is_for(file, EM_AARCH64) && address % 4 == 0 ? aarch64_slot(code, address) : 0;
    for (size_t i = 0; !slot && is_for(file, EM_X86_64) && i < COUNT_OF(opcodes); i++)
        slot = x86_64_operand(code, address, opcodes[i]);
    return slot;
}

static uint64_t aarch64_stack_taken(uint32_t word, uint32_t previous)
{
    if ((word & 0xff8003ff) == 0xd10003ff) /* sub sp, sp, #n */
        return (uint64_t)(word >> 10 & 0xfff) << (word >> 22 & 1 ? 12 : 0);
    if ((word & 0xffe003e0) == 0xa9a003e0 || (word & 0xffe003e0) == 0x6da003e0)
        return 8 * -sign_extended(word >> 15, 7); /* stp a, b, [sp, #-n]! */
    if ((word & 0xfbf00fe0) == 0xf8100fe0)        /* str a, [sp, #-n]! */
        return -sign_extended(word >> 12, 9);
    if ((word & 0xffe0ffff) == 0xcb2063ff && (previous & 0xffe00000) == 0xd2800000 &&
        (previous & 31) == (word >> 16 & 31)) /* mov a, #n, and then sub sp, sp, a */
        return previous >> 5 & 0xffff;
    return 0;
}

uint64_t machine_code_stack_taken(const struct elf_file *file, uint64_t start, uint64_t end)
{
    if (!is_for(file, EM_AARCH64))
        return 0;
    struct cursor code = elf_content_at(file, start);
    uint64_t taken = 0;
    for (size_t i = 0; start + 4 * i < end; i++)
        taken += aarch64_stack_taken(aarch64_word(code, i), i ? aarch64_word(code, i - 1) : 0);
    return taken;
}
