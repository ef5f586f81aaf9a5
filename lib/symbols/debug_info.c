#include "symbols/debug_info.h"

#include "host/private_libraries.h"
#include "job/notice.h"
#include "symbols/libdw.h"

#ifdef LIBDW_SONAME

/* libdwfl would be shorter to use, but it finds no lines in what Clang writes, which has no
 * .debug_aranges. */
#include <dwarf.h>

struct unit_range {
    Dwarf_Addr start, end;
    Dwarf_Off unit;
};

void debug_info_open(struct debug_info *debug, const struct elf_file *file)
{
    const char *trouble = libdw_load();
    bool loaded = !trouble;
    if (trouble)
        remark("functions have no files and lines: %s", trouble);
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

/* The search begins at the last find, as addresses often come in order. */
static bool find_unit(struct debug_info *debug, uint64_t address, Dwarf_Die *unit)
{
    const struct unit_range *ranges = BUFFER_ITEMS(&debug->ranges, struct unit_range);
    private_libraries_prepare_thread();
    size_t count = BUFFER_COUNT(&debug->ranges, struct unit_range);
    for (size_t left = count, i = debug->last_range; left > 0;
         left--, i = i + 1 < count ? i + 1 : 0) {
        if (ranges[i].start <= address && address < ranges[i].end) {
            debug->last_range = i;
            return dw.dwarf_offdie(debug->dwarf, ranges[i].unit, unit) != NULL;
        }
    }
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

struct source_place debug_info_line(struct debug_info *debug, uint64_t address)
{
    Dwarf_Die unit;
    return find_unit(debug, address, &unit) ? line_at(&unit, address) : (struct source_place){0};
}

static uint64_t number_of(Dwarf_Die *entry, unsigned attribute)
{
    Dwarf_Attribute value;
    Dwarf_Word number = 0;
    dw.dwarf_formudata(dw.dwarf_attr_integrate(entry, attribute, &value), &number);
    return number;
}

static struct inlined_call describe_call(Dwarf_Die *unit, Dwarf_Die *call)
{
    Dwarf_Files *files = NULL;
    const char *symbol = text_of(call, DW_AT_linkage_name);
    const char *name = symbol ? symbol : dw.dwarf_diename(call);
    const char *home = dw.dwarf_decl_file(call);
    dw.dwarf_getsrcfiles(unit, &files, NULL);
    return (struct inlined_call){
        {text_of(unit, DW_AT_comp_dir),
         dw.dwarf_filesrc(files, number_of(call, DW_AT_call_file), NULL, NULL),
         (uint32_t)number_of(call, DW_AT_call_line), name ? name : "?"},
        home ? home : ""};
}

/* dwarf_getscopes would search the whole unit each time, which takes milliseconds in C++. */
size_t debug_info_inlined(struct debug_info *debug, uint64_t function, uint64_t address,
                          struct inlined_call calls[INLINED_CALLS_MAX])
{
    debug_info_function(debug, function);
    uint64_t offset = map_get(&debug->functions, function);
    Dwarf_Die unit;
    Dwarf_Die scope;
    size_t count = 0;
    bool has_next = offset && find_unit(debug, address, &unit) &&
                    dw.dwarf_offdie(debug->dwarf, offset, &scope) &&
                    dw.dwarf_child(&scope, &scope) == 0;
    while (has_next && count < INLINED_CALLS_MAX) {
        bool holds_it = dw.dwarf_haspc(&scope, address) > 0;
        if (holds_it && dw.dwarf_tag(&scope) == DW_TAG_inlined_subroutine)
            calls[count++] = describe_call(&unit, &scope);
        has_next = (holds_it ? dw.dwarf_child : dw.dwarf_siblingof)(&scope, &scope) == 0;
    }
    return count;
}

#else

void debug_info_open(struct debug_info *debug, const struct elf_file *file)
{
    (void)file;
    *debug = (struct debug_info){0};
    remark("functions have no files and lines: %s", libdw_load());
}

void debug_info_close(struct debug_info *debug)
{
    (void)debug;
}

struct source_place debug_info_function(struct debug_info *debug, uint64_t address)
{
    return debug_info_line(debug, address);
}

struct source_place debug_info_line(struct debug_info *debug, uint64_t address)
{
    (void)debug, (void)address;
    return (struct source_place){0};
}

size_t debug_info_inlined(struct debug_info *debug, uint64_t function, uint64_t address,
                          struct inlined_call calls[INLINED_CALLS_MAX])
{
    (void)debug, (void)function, (void)address, (void)calls;
    return 0;
}

#endif
