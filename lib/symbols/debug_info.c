#include "symbols/debug_info.h"

#include "job/notice.h"

#ifdef LIBDW_SONAME

#include "base/text.h"
#include "host/private_libraries.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>

/* libdwfl would be shorter to use, but it keeps descriptors open, may ask a debuginfod server, and
 * finds no lines in what Clang writes, which has no .debug_aranges. */
// clang-format off
#define LIBDW_FUNCTIONS(X) \
    X(elf_version) X(elf_memory) X(elf_end) X(dwarf_begin_elf) X(dwarf_end) X(dwarf_get_units) \
    X(dwarf_dieoffset) X(dwarf_offdie) X(dwarf_ranges) X(dwarf_getfuncs) X(dwarf_decl_file) \
    X(dwarf_decl_line) X(dwarf_diename) X(dwarf_srclang) X(dwarf_getsrc_die) X(dwarf_linesrc) \
    X(dwarf_lineno) X(dwarf_attr_integrate) X(dwarf_formstring) X(dwarf_getscopes) X(dwarf_tag) \
    X(free)
// clang-format on

#define DECLARE(name) __typeof__(&(name)) name; // NOLINT(bugprone-macro-parentheses)
static struct {
    LIBDW_FUNCTIONS(DECLARE)
} dw;

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Off unit;
};

static bool loaded;
static char load_error[256];

void debug_info_load(void)
{
    static bool tried;
    if (tried)
        return;
    tried = true;
    void *library = private_library_load(LIBDW_DIRECTORY, LIBDW_SONAME);
    bool complete = library != NULL;
#define RESOLVE(name) complete = complete && (dw.name = (__typeof__(dw.name))dlsym(library, #name));
    LIBDW_FUNCTIONS(RESOLVE)
    if (!complete)
        text_format(load_error, sizeof load_error, "%s", dlerror());
    loaded = complete && dw.elf_version(EV_CURRENT) != EV_NONE;
}

void debug_info_open(struct debug_info *debug, const struct elf_file *file)
{
    debug_info_load();
    if (!loaded)
        remark("functions have no files and lines: %s. Install libdw1", load_error);
    private_libraries_prepare_thread();

    *debug = (struct debug_info){.ranges.paged = true};
    debug->elf = loaded ? dw.elf_memory((char *)file->data, file->size) : NULL;
    debug->dwarf = debug->elf ? dw.dwarf_begin_elf(debug->elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CU *next = NULL;
    Dwarf_Die unit;
    while (debug->dwarf &&
           !dw.dwarf_get_units(debug->dwarf, next, &next, NULL, NULL, &unit, NULL)) {
        struct unit_range range = {.unit = dw.dwarf_dieoffset(&unit)};
        Dwarf_Addr base = 0;
        for (ptrdiff_t at = 0;
             (at = dw.dwarf_ranges(&unit, at, &base, &range.start, &range.end)) > 0;)
            if (range.start > 0) /* the linker leaves discarded code at 0 */
                buffer_append(&debug->ranges, &range, sizeof range);
    }
}

void debug_info_close(struct debug_info *debug)
{
    private_libraries_prepare_thread();
    if (debug->dwarf)
        dw.dwarf_end(debug->dwarf);
    if (debug->elf)
        dw.elf_end(debug->elf);
    buffer_release(&debug->ranges);
    map_release(&debug->functions);
    map_release(&debug->indexed_units);
    *debug = (struct debug_info){0};
}

static bool find_unit(const struct debug_info *debug, uint64_t address, Dwarf_Die *unit)
{
    const struct unit_range *ranges = BUFFER_ITEMS(&debug->ranges, struct unit_range);
    private_libraries_prepare_thread();
    for (size_t i = 0; i < BUFFER_COUNT(&debug->ranges, struct unit_range); i++)
        if (ranges[i].start <= address && address < ranges[i].end)
            return dw.dwarf_offdie(debug->dwarf, ranges[i].unit, unit) != NULL;
    return false;
}

static const char *text_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    return dw.dwarf_formstring(dw.dwarf_attr_integrate(entry, attribute, &value));
}

static struct source_place line_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row = dw.dwarf_getsrc_die(unit, address);
    int line = 0;
    dw.dwarf_lineno(row, &line);
    return (struct source_place){text_of(unit, DW_AT_comp_dir), dw.dwarf_linesrc(row, NULL, NULL),
                                 (uint32_t)line, NULL};
}

static int index_function(Dwarf_Die *function, void *context)
{
    struct debug_info *debug = context;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dw.dwarf_ranges(function, at, &base, &start, &end)) > 0;)
        map_put(&debug->functions, start, dw.dwarf_dieoffset(function));
    return DWARF_CB_OK;
}

static bool is_fortran(Dwarf_Die *unit)
{
    int language = dw.dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

struct source_place debug_info_function(struct debug_info *debug, uint64_t address)
{
    Dwarf_Die unit;
    if (!find_unit(debug, address, &unit))
        return (struct source_place){0};
    if (!map_get(&debug->indexed_units, dw.dwarf_dieoffset(&unit))) {
        map_put(&debug->indexed_units, dw.dwarf_dieoffset(&unit), 1);
        dw.dwarf_getfuncs(&unit, index_function, debug, 0);
    }

    struct source_place place = line_at(&unit, address);
    uint64_t offset = map_get(&debug->functions, address);
    Dwarf_Die function;
    if (!offset || !dw.dwarf_offdie(debug->dwarf, offset, &function))
        return place;
    const char *file = dw.dwarf_decl_file(&function);
    int line = 0;
    place.file = file ? file : place.file;
    place.line = dw.dwarf_decl_line(&function, &line) == 0 ? (uint32_t)line : place.line;
    place.name = is_fortran(&unit) ? dw.dwarf_diename(&function) : NULL;
    return place;
}

struct source_place debug_info_instruction(struct debug_info *debug, uint64_t address)
{
    Dwarf_Die unit;
    if (!find_unit(debug, address, &unit))
        return (struct source_place){0};
    struct source_place place = line_at(&unit, address);
    Dwarf_Die *scopes = NULL;
    int count = dw.dwarf_getscopes(&unit, address, &scopes);
    for (int i = 0; i < count && !place.name; i++) {
        if (dw.dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
            continue;
        const char *symbol = text_of(&scopes[i], DW_AT_linkage_name);
        place.name = symbol ? symbol : dw.dwarf_diename(&scopes[i]);
    }
    if (count > 0)
        dw.free(scopes);
    return place;
}

#else

void debug_info_load(void)
{
}

void debug_info_open(struct debug_info *debug, const struct elf_file *file)
{
    (void)file;
    *debug = (struct debug_info){0};
    remark("functions have no files and lines, as papitrace was built without libdw. Install "
           "libdw-dev, and build it again");
}

void debug_info_close(struct debug_info *debug)
{
    (void)debug;
}

struct source_place debug_info_function(struct debug_info *debug, uint64_t address)
{
    return debug_info_instruction(debug, address);
}

struct source_place debug_info_instruction(struct debug_info *debug, uint64_t address)
{
    (void)debug, (void)address;
    return (struct source_place){0};
}

#endif
