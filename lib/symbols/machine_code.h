/* Reads the few instructions that call or begin a function, on x86-64 and AArch64. Each function
 * returns 0 where there is no such instruction. */
#ifndef PAPITRACE_SYMBOLS_MACHINE_CODE_H
#define PAPITRACE_SYMBOLS_MACHINE_CODE_H

#include "symbols/elf_file.h"

bool machine_code_is_readable(const struct elf_file *file);

/* The target of a direct call: one that starts at this address, or one that returns to it. */
uint64_t machine_code_call_at(const struct elf_file *file, uint64_t address);
uint64_t machine_code_call_before(const struct elf_file *file, uint64_t address);

/* The slot of the global offset table that a stub, or a call without one, goes through. */
uint64_t machine_code_slot_at(const struct elf_file *file, uint64_t address);

/* At least how far this part of an AArch64 prologue lowers the stack pointer. */
uint64_t machine_code_stack_taken(const struct elf_file *file, uint64_t start, uint64_t end);

#endif
