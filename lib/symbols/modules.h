/* The binaries that this process has loaded. */
#ifndef PAPITRACE_SYMBOLS_MODULES_H
#define PAPITRACE_SYMBOLS_MODULES_H

#include "base/address_map.h"
#include "symbols/binary.h"
#include "symbols/code_address.h"

/* One mapping of code. */
struct module {
    struct module *next;
    uintptr_t start, end;
    uintptr_t bias; /* a run-time address minus its link-time address */
    uint64_t inode;
    const char *path, *identity; /* they last as long as the process */
    struct binary binary;
};

/* Does work that uses module_at: one thread at a time, in a guard, and on a stack of our own. */
void modules_call_locked(void (*work)(void *context), void *context);

/* Never NULL. What `cache` says about the module's addresses is forgotten when it is unloaded. */
struct module *module_at(uintptr_t address, struct address_map *cache);

/* The same two for work that needs no names yet, and so loads and reads next to nothing. */
void modules_call_locked_plainly(void (*work)(void *context), void *context);
struct code_address module_locate(uintptr_t address, struct address_map *cache);

/* If set, this is called before and after each dlclose of the host's. */
extern void (*_Atomic modules_on_dlclose)(bool is_done);

#endif
