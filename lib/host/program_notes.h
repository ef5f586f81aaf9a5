/* The ELF notes of the program itself. They survive strip, and reading them takes no lock of the
 * loader's. */
#ifndef PAPITRACE_HOST_PROGRAM_NOTES_H
#define PAPITRACE_HOST_PROGRAM_NOTES_H

#include "base/buffer.h"

#include <elf.h>

/* The content of the first such note, which is empty if there is none. */
struct cursor program_note(const char *owner, uint32_t type);

bool program_holds(uintptr_t address);

#endif
