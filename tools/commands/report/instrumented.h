/* Tells which functions of a binary were compiled with -finstrument-functions. */
#ifndef PAPITRACE_TOOLS_COMMANDS_REPORT_INSTRUMENTED_H
#define PAPITRACE_TOOLS_COMMANDS_REPORT_INSTRUMENTED_H

#include "symbols/binary.h"

struct enter_hook {
    uint64_t address;  /* if the library is linked in */
    uint64_t slots[2]; /* in the global offset table, if it is not */
};

/* False if the binary never calls the hook. */
bool enter_hook_find(struct enter_hook *hook, const struct binary *binary);

bool is_instrumented(const struct enter_hook *hook, const struct binary *binary,
                     const ElfW(Sym) * function);

#endif
