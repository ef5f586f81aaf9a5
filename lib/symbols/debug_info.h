/* Files and lines from DWARF, through a private copy of libdw. Use it only inside
 * modules_call_locked. */
#ifndef PAPITRACE_SYMBOLS_DEBUG_INFO_H
#define PAPITRACE_SYMBOLS_DEBUG_INFO_H

#include "base/map.h"
#include "symbols/elf_file.h"

struct debug_info {
    struct Elf *elf;
    struct Dwarf *dwarf;  /* NULL if there is none to read */
    struct buffer ranges; /* which unit has which addresses */
    size_t last_range;
    struct map functions, indexed_units;
};

/* Each pointer may be NULL. They last until debug_info_close. */
struct source_place {
    const char *directory; /* to which `file` may be relative */
    const char *file;
    uint32_t line;
    const char *name; /* a Fortran procedure's own, or the symbol of an inlined function */
};

/* `place` has the line that made the call, and the name of the function that it called. */
struct inlined_call {
    struct source_place place;
    const char *home; /* the file that defines that function, or "" */
};

enum {
    INLINED_CALLS_MAX = 64
};

/* The file must stay open. */
void debug_info_open(struct debug_info *debug, const struct elf_file *file);
void debug_info_close(struct debug_info *debug);

/* Where the function that starts at this address is defined. */
struct source_place debug_info_function(struct debug_info *debug, uint64_t address);

/* Which line an instruction comes from. */
struct source_place debug_info_line(struct debug_info *debug, uint64_t address);

/* The calls that were inlined at an instruction of this function, from the outside in. */
size_t debug_info_inlined(struct debug_info *debug, uint64_t function, uint64_t address,
                          struct inlined_call calls[INLINED_CALLS_MAX]);

#endif
