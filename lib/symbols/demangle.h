/* Turns the linker's names for functions back into the programmer's. Use it only inside
 * modules_call_locked. */
#ifndef PAPITRACE_SYMBOLS_DEMANGLE_H
#define PAPITRACE_SYMBOLS_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* Loads the C++ demangler ahead of its first use. */
void demangle_load(void);

/* A clone, such as f.constprop.0, gets the name of its original. False if the symbol follows the
 * scheme of no language, so that `name` is only a copy of it. */
bool demangle(char *name, size_t size, const char *symbol);

/* True for a body that the compiler moved out of an OpenMP construct. */
bool symbol_is_outlined(const char *symbol);

#endif
