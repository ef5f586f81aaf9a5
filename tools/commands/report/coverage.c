#include "commands/report/coverage.h"

#include "base/text.h"
#include "commands/report/instrumented.h"
#include "common/csv.h"
#include "common/support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct hooked_function {
    char *name, *file;
    uint32_t line;
};

struct coverage {
    size_t total;
    struct buffer never_ran; /* of struct hooked_function */
};

static int by_place(const void *a, const void *b)
{
    const struct hooked_function *first = a;
    const struct hooked_function *second = b;
    int order = strcmp(first->file, second->file);
    if (order == 0 && first->line != second->line)
        order = first->line < second->line ? -1 : 1;
    return order ? order : strcmp(first->name, second->name);
}

/* These call the hook only for a function that was inlined into them. _ZT starts a C++ thunk. */
static bool is_compilers_own(struct code_place place)
{
    return place.is_outlined || strstr(place.symbol, ".cold") ||
           strncmp(place.symbol, "_ZT", 3) == 0 ||
           text_starts_with_nocase(place.symbol, "_GLOBAL__");
}

/* Clones and a C++ class's several destructors are one function, as they are in the trace. */
static struct coverage measure(const struct trace *trace, struct binary *binary,
                               const struct enter_hook *hook)
{
    struct coverage coverage = {0};
    struct map seen = {0};
    for (size_t i = 0; i < binary->symbols.count; i++) {
        const ElfW(Sym) *symbol = &binary->symbols.entries[i];
        if (!elf_function_name(&binary->symbols, i) || !is_instrumented(hook, binary, symbol))
            continue;
        struct code_place place = binary_function_at(binary, symbol->st_value);
        struct hooked_function function = {valid_utf8(place.function), valid_utf8(place.file),
                                           place.line};
        uint64_t key = trace_function_key(function.name, function.file, function.line);
        bool is_new = !is_compilers_own(place) && !map_get(&seen, key);
        if (is_new)
            remember(&seen, key, 1);
        coverage.total += is_new;
        if (is_new && !map_get(&trace->functions, key) &&
            !map_get(&trace->functions, trace_function_key(function.name, "", 0))) {
            *PUSH(&coverage.never_ran, struct hooked_function) = function;
        } else {
            free(function.name);
            free(function.file);
        }
    }
    map_release(&seen);
    SORT(&coverage.never_ran, struct hooked_function, by_place);
    return coverage;
}

static void print_text(const struct hooked_function *functions, size_t count, size_t total)
{
    printf("%zu of %zu instrumented functions never ran%s\n", count, total, count ? ":" : "");
    for (size_t i = 0; i < count; i++) {
        fputs("  ", stdout);
        print_safely(stdout, functions[i].name);
        if (functions[i].file[0]) {
            fputs("  ", stdout);
            print_safely(stdout, functions[i].file);
            printf(":%u", functions[i].line);
        }
        putchar('\n');
    }
}

static void print_json(const struct hooked_function *functions, size_t count, size_t total)
{
    struct json json = {.out = stdout};
    json_open(&json, NULL, '{');
    json_number(&json, "functions", (double)total);
    json_open(&json, "never_ran", '[');
    for (size_t i = 0; i < count; i++) {
        json_open(&json, NULL, '{');
        json_text(&json, "name", functions[i].name);
        json_text(&json, "file", functions[i].file);
        json_number(&json, "line", functions[i].line);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}

static void print_csv(const struct hooked_function *functions, size_t count)
{
    puts("name,file,line");
    for (size_t i = 0; i < count; i++) {
        csv_text(stdout, functions[i].name);
        putchar(',');
        csv_text(stdout, functions[i].file);
        printf(",%u\n", functions[i].line);
    }
}

int report_coverage(const struct trace *trace, const char *path, enum report_format format)
{
    static struct binary binary;
    struct enter_hook hook;
    bool is_open = binary_open(&binary, path, path);
    if (is_open)
        binary_read_names(&binary, path);
    if (!is_open)
        return fail("cannot read %s: %s. Give --coverage the program or library itself", path,
                    errno == ENOEXEC ? "it is no ELF file" : text_of_error(errno));
    if (!enter_hook_find(&hook, &binary))
        return fail("%s has no instrumented functions. Build it with -finstrument-functions", path);
    if (!elf_symbols_of(&binary.file, SHT_SYMTAB).count && !binary.separate_debug.data)
        return fail("%s is stripped, so its functions are unknown. Trace an unstripped one", path);
    if (!trace->is_ours)
        return fail("%s is not papitrace's, so it cannot tell which functions ran", trace->anchor);

    struct coverage coverage = measure(trace, &binary, &hook);
    if (coverage.total == 0)
        return fail(
            "no call of the hooks can be found in %s. Build it with -finstrument-functions, "
            "and without -mcmodel=large",
            path);
    const struct hooked_function *functions =
        BUFFER_ITEMS(&coverage.never_ran, struct hooked_function);
    size_t count = BUFFER_COUNT(&coverage.never_ran, struct hooked_function);
    if (format == REPORT_TEXT)
        print_text(functions, count, coverage.total);
    else if (format == REPORT_JSON)
        print_json(functions, count, coverage.total);
    else
        print_csv(functions, count);
    if (count > 0 && count == coverage.total)
        fail("none of them ran. Is %s the build that was traced?", path);
    return EXIT_SUCCESS;
}
