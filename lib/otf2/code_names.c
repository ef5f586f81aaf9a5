#include "otf2/code_names.h"

#include "base/files.h"
#include "base/text.h"
#include "folder/marks.h"
#include "job/notice.h"
#include "symbols/modules.h"

#include <otf2/otf2.h>
#include <stdlib.h>
#include <string.h>

struct naming {
    struct definitions *definitions;
    struct buffer *names;
    struct map texts; /* from a text's hash to its number in `names`, plus one */
    struct binary binary;
    char path[PATH_MAX];
    uint32_t id;
    struct code_row row;
};

static int by_place(const void *a, const void *b, void *definitions)
{
    const struct code_row *first = definitions_row(definitions, DEF_CODE, *(const uint32_t *)a);
    const struct code_row *second = definitions_row(definitions, DEF_CODE, *(const uint32_t *)b);
    const uint64_t keys[][2] = {{first->path, second->path},
                                {first->identity, second->identity},
                                {first->address, second->address}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool open_if_same(struct naming *naming, const char *content_path, const char *identity)
{
    char found[ELF_IDENTITY_MAX] = "";
    if (binary_open(&naming->binary, naming->path, content_path))
        elf_identity(&naming->binary.file, found);
    if (strcmp(found, identity) != 0)
        elf_file_close(&naming->binary.file);
    return naming->binary.file.data != NULL;
}

/* The C library is on every stack, and unpacking its debug file would add a tenth of a second to
 * every job, for lines that nobody changes. */
static bool is_part_of_libc(const char *name)
{
    static const char *const starts[] = {"libc.so.", "libm.so.", "libmvec.so.", "ld-linux"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (strncmp(name, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

/* A program that was rebuilt while it ran can still read itself. */
static void open_binary(void *opaque)
{
    struct naming *naming = opaque;
    const char *identity = definitions_string(naming->definitions, naming->row.identity);
    struct cursor path = definitions_runs(naming->definitions, naming->row.path);
    path_format(naming->path, "%.*s", (int)cursor_left(&path), (const char *)path.next);
    binary_close(&naming->binary);
    if (open_if_same(naming, naming->path, identity) ||
        open_if_same(naming, "/proc/self/exe", identity)) {
        naming->binary.skips_lines = is_part_of_libc(naming->binary.name);
        binary_read_names(&naming->binary, naming->path);
    } else if (identity[0]) {
        notice("code in %.600s is named by its offset, as that file is gone or was rebuilt. With "
               "the build that ran, addr2line -fe tells the names",
               naming->path);
    }
}

static void close_binary(void *opaque)
{
    binary_close(&((struct naming *)opaque)->binary);
}

/* A text is written out the first time, after a 0, and is then given by its number. */
static void put_text(struct naming *naming, const char *text)
{
    uint64_t number = map_get(&naming->texts, hash_text(text));
    buffer_put_number(naming->names, number);
    if (number)
        return;
    buffer_put_text(naming->names, text);
    naming->names->failed |= !map_put(&naming->texts, hash_text(text), naming->texts.count + 1);
}

/* A calling context has the function that was really called, and the line that it has reached. */
static void define_function(struct naming *naming, const struct code_frame *frame)
{
    struct definitions *definitions = naming->definitions;
    uint64_t name = definitions_add_string(definitions, frame->function);
    uint64_t home =
        definitions_add_string(definitions, frame->home[0] ? frame->home : naming->binary.name);
    struct region_row region = {.paradigm = OTF2_PARADIGM_SAMPLING,
                                .name = name,
                                .key_file = home,
                                .canonical_name = name,
                                .file = home,
                                .role = OTF2_REGION_ROLE_FUNCTION};
    struct code_row row = naming->row;
    row.priority = 1;
    row.region = definitions_add(definitions, DEF_REGION, &region);
    row.file = definitions_add_string(definitions, frame->file);
    row.line = frame->line;
    definitions_add(definitions, DEF_CODE, &row);
}

static void put_frame(const struct code_frame *frame, void *opaque)
{
    struct naming *naming = opaque;
    buffer_put_number(naming->names, 1);
    put_text(naming, frame->function);
    put_text(naming, frame->home);
    put_text(naming, frame->file);
    buffer_put_number(naming->names, frame->line);
    if (!frame->is_inlined && definitions_count(naming->definitions, DEF_CONTEXT) > 0)
        define_function(naming, frame);
}

static void name_sampled_code(void *opaque)
{
    struct naming *naming = opaque;
    buffer_put_number(naming->names, naming->id);
    put_text(naming, naming->binary.name);
    binary_visit_frames(&naming->binary, naming->row.address, put_frame, naming);
    buffer_put_number(naming->names, 0);
}

static void name_call_site(void *opaque)
{
    struct naming *naming = opaque;
    struct code_place place = binary_call_before(&naming->binary, naming->row.address);
    char where[PATH_MAX + 16];
    char text[sizeof where + 4096];
    text_format(where, sizeof where, "%s:%u", place.file, place.line);
    if (!place.function[0]) {
        uint64_t start = binary_function_start(&naming->binary, naming->row.address - 1);
        place = binary_function_at(&naming->binary, start ? start : naming->row.address - 1);
    }
    text_format(text, sizeof text, "%.4000s" CALL_SITE_SEPARATOR "%s",
                place.function[0] ? place.function : place.symbol, where);
    definitions_replace_string(naming->definitions, naming->row.label, text);
}

void code_names_find(struct definitions *definitions, struct buffer *names)
{
    uint32_t count = definitions_count(definitions, DEF_CODE);
    uint32_t *order = calloc(count + 1, sizeof *order);
    struct naming naming = {.definitions = definitions, .names = names, .row.path = NO_ID};
    definitions->failed |= !order;
    if (!order)
        return;
    for (uint32_t id = 0; id < count; id++)
        order[id] = id;
    qsort_r(order, count, sizeof *order, by_place, definitions);

    /* Signals are blocked inside each call, so each does only a little. */
    for (uint32_t i = 0; i < count && !definitions->failed; i++) {
        struct code_row before = naming.row;
        naming.id = order[i];
        naming.row = *(const struct code_row *)definitions_row(definitions, DEF_CODE, naming.id);
        if (naming.row.path != before.path || naming.row.identity != before.identity)
            modules_call_locked(open_binary, &naming);
        modules_call_locked(naming.row.label == NO_ID ? name_sampled_code : name_call_site,
                            &naming);
    }
    if (count > 0)
        modules_call_locked_plainly(close_binary, &naming);
    definitions->failed |= names->failed;
    map_release(&naming.texts);
    free(order);
}
