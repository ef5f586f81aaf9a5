/* A place in a program's code, in a form that outlasts the process and can be named later. */
#ifndef PAPITRACE_SYMBOLS_CODE_ADDRESS_H
#define PAPITRACE_SYMBOLS_CODE_ADDRESS_H

#include <stdint.h>

struct code_address {
    const char *path;     /* of its binary */
    const char *identity; /* see elf_identity; "" if the file could not be read */
    uint64_t address;     /* as it was linked */
};

#endif
