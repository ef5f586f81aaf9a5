/* A private copy of libdw, which is loaded when it is first needed. Call
 * private_libraries_prepare_thread before any of its functions. */
#ifndef PAPITRACE_SYMBOLS_LIBDW_H
#define PAPITRACE_SYMBOLS_LIBDW_H

/* Returns NULL, or why there is none and what would help. The first call must come from inside
 * modules_call_locked, or be that function's own. */
const char *libdw_load(void);

/* The first use of its thread-local data calls the host's malloc, and may take the loader's lock.
 * This gets that over with. */
void libdw_prepare_thread(void);

#ifdef LIBDW_SONAME

#include <elfutils/libdwfl.h>
#include <elfutils/version.h>

// clang-format off
#define LIBDW_FUNCTIONS(X) \
    X(elf_version) X(elf_memory) X(elf_end) X(dwarf_begin_elf) X(dwarf_end) X(dwarf_get_units) \
    X(dwarf_dieoffset) X(dwarf_offdie) X(dwarf_ranges) X(dwarf_getfuncs) X(dwarf_decl_file) \
    X(dwarf_decl_line) X(dwarf_diename) X(dwarf_srclang) X(dwarf_getsrc_die) X(dwarf_linesrc) \
    X(dwarf_lineno) X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_formudata) X(dwarf_tag) \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_haspc) X(dwarf_getsrcfiles) X(dwarf_filesrc) \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_begin_add) X(dwfl_report_module) X(dwfl_report_end) \
    X(dwfl_module_info) X(dwfl_attach_state) X(dwfl_thread_state_registers) \
    X(dwfl_thread_state_register_pc) X(dwfl_getthread_frames) X(dwfl_frame_pc) \
    X(dwfl_errno) X(elf_errno)
// clang-format on

#define LIBDW_DECLARE(name) __typeof__(&(name)) name; // NOLINT(bugprone-macro-parentheses)
extern struct libdw {
    LIBDW_FUNCTIONS(LIBDW_DECLARE)
} dw;

#endif

#endif
