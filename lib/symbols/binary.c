#include "symbols/binary.h"

#include "base/files.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/machine_code.h"

#include <string.h>

#define DEBUG_ROOT "/usr/lib/debug"

/* A struct code_place points into these. */
static char function_name[60000];
static char path_text[PATH_MAX];

static struct cursor build_id_of(const struct elf_file *file)
{
    return elf_section_named(file, ".note.gnu.build-id");
}

static bool has_dwarf(const struct elf_file *file)
{
    struct cursor entries = elf_section_named(file, ".debug_info");
    return cursor_left(&entries) > 0;
}

static bool try_separate_debug(struct binary *binary)
{
    if (!elf_file_open(&binary->separate_debug, path_text))
        return false;
    struct cursor ours = build_id_of(&binary->file);
    struct cursor theirs = build_id_of(&binary->separate_debug);
    if (cursor_left(&ours) == cursor_left(&theirs) &&
        memcmp(ours.next, theirs.next, cursor_left(&ours)) == 0)
        return true;
    elf_file_close(&binary->separate_debug);
    return false;
}

/* Looks where a debugger would: by build id, then by the name in .gnu_debuglink. */
static void find_separate_debug(struct binary *binary, const char *path, int directory_length)
{
    char id[ELF_IDENTITY_MAX];
    elf_identity(&binary->file, id);
    if (id[0] && path_format(path_text, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2) &&
        try_separate_debug(binary))
        return;

    static const char *const around[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    struct cursor link = elf_section_named(&binary->file, ".gnu_debuglink");
    int link_length = (int)MIN_OF(cursor_left(&link), (size_t)NAME_MAX);
    for (size_t i = 0; link_length > 0 && i < COUNT_OF(around); i++)
        if (path_format(path_text, "%s%.*s%s%.*s", around[i][0], directory_length, path,
                        around[i][1], link_length, (const char *)link.next) &&
            try_separate_debug(binary))
            return;
}

/* Of several names for one address, a global one wins over a local alias. */
static void index_functions(struct binary *binary)
{
    binary->symbols = elf_symbols_of(&binary->file, SHT_SYMTAB);
    if (binary->symbols.count == 0)
        binary->symbols = elf_symbols_of(&binary->separate_debug, SHT_SYMTAB);
    if (binary->symbols.count == 0)
        binary->symbols = elf_symbols_of(&binary->file, SHT_DYNSYM);
    for (size_t i = 0; i < binary->symbols.count; i++)
        if (elf_function_name(&binary->symbols, i))
            map_put(&binary->functions, binary->symbols.entries[i].st_value, i + 1);
}

bool binary_open(struct binary *binary, const char *path, const char *content_path)
{
    *binary = (struct binary){0};
    text_format(binary->name, sizeof binary->name, "%s", basename(path));
    return elf_file_open(&binary->file, content_path);
}

void binary_read_names(struct binary *binary, const char *path)
{
    if (binary->has_names || !binary->file.data)
        return;
    binary->has_names = true;
    if (!has_dwarf(&binary->file))
        find_separate_debug(binary, path, (int)(basename(path) - path));
    index_functions(binary);
    const struct elf_file *described =
        binary->separate_debug.data ? &binary->separate_debug : &binary->file;
    if (has_dwarf(described) && !binary->skips_lines)
        debug_info_open(&binary->debug, described);
}

void binary_close(struct binary *binary)
{
    debug_info_close(&binary->debug);
    map_release(&binary->functions);
    elf_file_close(&binary->separate_debug);
    elf_file_close(&binary->file);
}

static void name_by_offset(char *out, size_t size, const struct binary *binary, uint64_t address)
{
    text_format(out, size, "%s+0x%llx", binary->name, (unsigned long long)address);
}

static void set_source(struct code_place *place, struct source_place source)
{
    bool relative = source.file && source.file[0] != '/' && source.directory;
    path_format(path_text, "%s%s%s", relative ? source.directory : "", relative ? "/" : "",
                source.file ? source.file : "");
    place->file = path_text;
    place->line = source.line;
}

static void name_by_symbol(struct code_place *place, const char *symbol, const char *own_name)
{
    place->symbol = symbol;
    place->is_outlined = symbol_is_outlined(symbol);
    /* An external procedure may be called like one of Intel's module procedures. */
    bool is_external = own_name && text_starts_with_nocase(symbol, own_name) &&
                       strcmp(symbol + strlen(own_name), "_") == 0;
    bool demangled = demangle(function_name, sizeof function_name, symbol) && !is_external;
    if (place->is_outlined && (symbol[0] == '.' || text_starts_with_nocase(symbol, "__omp_")))
        function_name[0] = '\0';
    else if (!demangled && own_name && !place->is_outlined)
        text_format(function_name, sizeof function_name, "%s", own_name);
}

struct code_place binary_function_at(struct binary *binary, uint64_t address)
{
    struct code_place place = {.function = function_name};
    struct source_place source = debug_info_function(&binary->debug, address);
    set_source(&place, source);
    uint64_t position = map_get(&binary->functions, address);
    if (position) {
        name_by_symbol(&place, elf_symbol_name(&binary->symbols, position - 1), source.name);
        place.size = binary->symbols.entries[position - 1].st_size;
    } else {
        name_by_offset(function_name, sizeof function_name, binary, address);
    }
    return place;
}

/* Hand-written code may have several entries in the table for unwinding, under one symbol. */
uint64_t binary_function_start(const struct binary *binary, uint64_t address)
{
    uint64_t start = elf_function_start(&binary->file, address);
    for (size_t i = 0; i < binary->symbols.count && !map_get(&binary->functions, start); i++) {
        const ElfW(Sym) *symbol = &binary->symbols.entries[i];
        if (address - symbol->st_value < symbol->st_size && elf_function_name(&binary->symbols, i))
            start = symbol->st_value;
    }
    return start;
}

static struct code_place instruction_at(struct binary *binary, uint64_t address)
{
    uint64_t start = binary_function_start(binary, address);
    struct code_place place = map_get(&binary->functions, start)
                                  ? binary_function_at(binary, start)
                                  : (struct code_place){.function = ""};
    struct inlined_call calls[INLINED_CALLS_MAX];
    size_t count = debug_info_inlined(&binary->debug, start, address, calls);
    if (count > 0 && place.symbol)
        name_by_symbol(&place, calls[count - 1].place.name, NULL);
    set_source(&place, debug_info_line(&binary->debug, address));
    return place;
}

/* If a function of this binary was called there, that has passed on to the other module by a tail
 * call. Otherwise the byte before counts, as the return address may belong to the next line. */
struct code_place binary_call_before(struct binary *binary, uint64_t address)
{
    uint64_t callee = machine_code_call_before(&binary->file, address);
    uint64_t position = callee ? map_get(&binary->functions, callee) : 0;

    /* With the static library, MPI's entry points are functions of the program itself. */
    bool is_tail_call =
        position && binary->symbols.entries[position - 1].st_shndx != SHN_UNDEF &&
        !text_starts_with_nocase(elf_symbol_name(&binary->symbols, position - 1), "mpi_");
    struct code_place place =
        is_tail_call ? binary_function_at(binary, callee) : instruction_at(binary, address - 1);
    if (place.line == 0)
        name_by_offset(path_text, sizeof path_text, binary, is_tail_call ? callee : address - 1);
    return place;
}

static void give_frame(struct code_place function, struct source_place where, bool is_inlined,
                       frame_visitor *visit, void *context)
{
    char home[NAME_MAX + 1];
    text_format(home, sizeof home, "%s", basename(function.file));
    struct code_place line = {0};
    set_source(&line, where);
    visit(&(struct code_frame){function.function[0] ? function.function : function.symbol, home,
                               line.file, line.line, is_inlined},
          context);
}

void binary_visit_frames(struct binary *binary, uint64_t address, frame_visitor *visit,
                         void *context)
{
    uint64_t start = binary_function_start(binary, address);
    struct code_place function = binary_function_at(binary, start ? start : address);
    if (!start && (binary->file.data || address == 0))
        function.function = binary->name;
    struct inlined_call calls[INLINED_CALLS_MAX];
    size_t count = debug_info_inlined(&binary->debug, start, address, calls);
    for (size_t i = 0; i < count; i++) {
        give_frame(function, calls[i].place, i > 0, visit, context);
        function = (struct code_place){.function = function_name, .file = calls[i].home};
        name_by_symbol(&function, calls[i].place.name, NULL);
    }
    give_frame(function, debug_info_line(&binary->debug, address), count > 0, visit, context);
}
