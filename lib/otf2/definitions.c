#include "otf2/definitions.h"

#include "base/compiler.h"
#include "base/utf8.h"
#include "journal/format.h"

#include <otf2/otf2.h>
#include <string.h>

enum {
    FIELDS_MAX = 12
};

struct bytes_row {
    uint64_t offset, size;
};

struct schema {
    size_t width;
    size_t key_width;
    uint8_t references[FIELDS_MAX]; /* 1 + the kind that a field refers to; 0 for a number */
};

#define FIELD(row, field) (offsetof(struct row, field) / sizeof(uint64_t))
#define WIDTH(row) (sizeof(struct row) / sizeof(uint64_t))
#define ALL_KEY(row) WIDTH(row), WIDTH(row)
#define KEYED(row) WIDTH(row), FIELD(row, priority)
#define REFERS(row, field, kind) [FIELD(row, field)] = ((kind) + 1)

static const struct schema schemas[DEF_KIND_COUNT] = {
    [DEF_STRING] = {ALL_KEY(bytes_row), {0}},
    [DEF_RUNS] = {ALL_KEY(bytes_row), {0}},
    [DEF_NOTICE] = {ALL_KEY(name_row), {REFERS(name_row, name, DEF_STRING)}},
    [DEF_FORMULA] = {ALL_KEY(name_row), {REFERS(name_row, name, DEF_STRING)}},
    [DEF_NODE] = {ALL_KEY(name_row), {REFERS(name_row, name, DEF_STRING)}},
    [DEF_CLOCK] = {KEYED(clock_row), {0}},
    [DEF_PROCESS] = {KEYED(process_row),
                     {REFERS(process_row, name, DEF_STRING), REFERS(process_row, node, DEF_NODE),
                      REFERS(process_row, clock, DEF_CLOCK)}},
    [DEF_LOCATION] = {KEYED(location_row),
                      {REFERS(location_row, name, DEF_STRING),
                       REFERS(location_row, clock, DEF_CLOCK)}},
    [DEF_FACT] = {KEYED(fact_row),
                  {REFERS(fact_row, name, DEF_STRING), REFERS(fact_row, value, DEF_STRING)}},
    [DEF_REGION] = {KEYED(region_row),
                    {REFERS(region_row, name, DEF_STRING), REFERS(region_row, key_file, DEF_STRING),
                     REFERS(region_row, canonical_name, DEF_STRING),
                     REFERS(region_row, file, DEF_STRING)}},
    [DEF_GROUP] = {ALL_KEY(group_row), {REFERS(group_row, runs, DEF_RUNS)}},
    [DEF_COMM] = {KEYED(comm_row),
                  {REFERS(comm_row, name, DEF_STRING), REFERS(comm_row, group, DEF_GROUP),
                   REFERS(comm_row, parent, DEF_COMM)}},
    [DEF_RMA_WINDOW] = {KEYED(rma_window_row),
                        {REFERS(rma_window_row, name, DEF_STRING),
                         REFERS(rma_window_row, comm, DEF_COMM)}},
    [DEF_FILE] = {ALL_KEY(name_row), {REFERS(name_row, name, DEF_STRING)}},
    [DEF_FILE_HANDLE] = {KEYED(file_handle_row),
                         {REFERS(file_handle_row, file, DEF_FILE),
                          REFERS(file_handle_row, comm, DEF_COMM)}},
    [DEF_MEMBER] = {ALL_KEY(member_row),
                    {REFERS(member_row, name, DEF_STRING),
                     REFERS(member_row, description, DEF_STRING),
                     REFERS(member_row, unit, DEF_STRING)}},
    [DEF_MEMBER_LIST] = {ALL_KEY(member_list_row),
                         {REFERS(member_list_row, earlier, DEF_MEMBER_LIST),
                          REFERS(member_list_row, member, DEF_MEMBER)}},
    [DEF_CLASS] = {ALL_KEY(class_row), {REFERS(class_row, members, DEF_MEMBER_LIST)}},
    [DEF_PARAMETER] = {ALL_KEY(parameter_row), {REFERS(parameter_row, name, DEF_STRING)}},
    [DEF_ATTRIBUTE] = {ALL_KEY(attribute_row),
                       {REFERS(attribute_row, name, DEF_STRING),
                        REFERS(attribute_row, description, DEF_STRING)}},
    [DEF_CODE] = {KEYED(code_row),
                  {REFERS(code_row, path, DEF_RUNS), REFERS(code_row, identity, DEF_STRING),
                   REFERS(code_row, label, DEF_STRING), REFERS(code_row, region, DEF_REGION),
                   REFERS(code_row, file, DEF_STRING)}},
    [DEF_CONTEXT] = {ALL_KEY(context_row),
                     {REFERS(context_row, parent, DEF_CONTEXT),
                      REFERS(context_row, region, DEF_REGION),
                      REFERS(context_row, code, DEF_CODE)}},
    [DEF_TIMER] = {ALL_KEY(timer_row), {0}},
};

uint8_t member_value_type(const struct member_row *member)
{
    if (member->flags & COUNTER_DOUBLE)
        return OTF2_TYPE_DOUBLE;
    return member->flags & COUNTER_INSTANT ? OTF2_TYPE_INT64 : OTF2_TYPE_UINT64;
}

static bool holds_bytes(enum definition_kind kind)
{
    return kind == DEF_STRING || kind == DEF_RUNS;
}

uint32_t definitions_count(const struct definitions *definitions, enum definition_kind kind)
{
    return (uint32_t)(BUFFER_COUNT(&definitions->tables[kind].rows, uint64_t) /
                      schemas[kind].width);
}

static uint64_t *fields_of(const struct definitions *definitions, enum definition_kind kind,
                           uint64_t id)
{
    return BUFFER_ITEMS(&definitions->tables[kind].rows, uint64_t) + id * schemas[kind].width;
}

const void *definitions_row(const struct definitions *definitions, enum definition_kind kind,
                            uint64_t id)
{
    return fields_of(definitions, kind, id);
}

static struct cursor key_of(const struct definitions *definitions, enum definition_kind kind,
                            uint64_t id)
{
    const uint64_t *fields = fields_of(definitions, kind, id);
    return holds_bytes(kind) ? cursor_over(definitions->bytes.data + fields[0], fields[1])
                             : cursor_over(fields, schemas[kind].key_width * sizeof *fields);
}

const char *definitions_string(const struct definitions *definitions, uint64_t id)
{
    return id == NO_ID ? "" : (const char *)key_of(definitions, DEF_STRING, id).next;
}

struct cursor definitions_runs(const struct definitions *definitions, uint64_t id)
{
    return id == NO_ID ? cursor_over(NULL, 0) : key_of(definitions, DEF_RUNS, id);
}

/* Returns the row with that key, or else NO_ID and the hash under which to file it. */
static uint32_t find(const struct definitions *definitions, enum definition_kind kind,
                     struct cursor key, uint64_t *hash)
{
    size_t size = cursor_left(&key);
    for (*hash = hash_bytes(key.next, size);; ++*hash) {
        uint64_t filed = map_get(&definitions->tables[kind].ids, *hash);
        if (!filed)
            return NO_ID;
        struct cursor other = key_of(definitions, kind, filed - 1);
        if (cursor_left(&other) == size && memcmp(other.next, key.next, size) == 0)
            return (uint32_t)(filed - 1);
    }
}

uint32_t definitions_find(const struct definitions *definitions, enum definition_kind kind,
                          const void *row)
{
    uint64_t hash;
    return find(definitions, kind, cursor_over(row, schemas[kind].key_width * sizeof(uint64_t)),
                &hash);
}

static uint32_t append(struct definitions *definitions, enum definition_kind kind, const void *row,
                       uint64_t hash)
{
    struct table *table = &definitions->tables[kind];
    uint32_t id = definitions_count(definitions, kind);
    if (!definitions->failed)
        buffer_append(&table->rows, row, schemas[kind].width * sizeof(uint64_t));
    definitions->failed =
        definitions->failed || table->rows.failed || !map_put(&table->ids, hash, (uint64_t)id + 1);
    return definitions->failed ? NO_ID : id;
}

uint32_t definitions_add(struct definitions *definitions, enum definition_kind kind,
                         const void *row)
{
    const struct schema *schema = &schemas[kind];
    uint64_t fields[FIELDS_MAX];
    memcpy(fields, row, schema->width * sizeof *fields);
    uint64_t hash;
    uint32_t id =
        find(definitions, kind, cursor_over(fields, schema->key_width * sizeof *fields), &hash);
    if (id == NO_ID)
        return append(definitions, kind, fields, hash);
    uint64_t *present = fields_of(definitions, kind, id);
    if (schema->key_width < schema->width && fields[schema->key_width] > present[schema->key_width])
        memcpy(present, fields, schema->width * sizeof *fields);
    return id;
}

static uint32_t add_bytes(struct definitions *definitions, enum definition_kind kind,
                          struct cursor bytes)
{
    uint64_t hash;
    uint32_t id = find(definitions, kind, bytes, &hash);
    if (id != NO_ID)
        return id;
    struct bytes_row row = {definitions->bytes.size, cursor_left(&bytes)};
    buffer_append(&definitions->bytes, bytes.next, row.size);
    definitions->failed |= definitions->bytes.failed;
    return append(definitions, kind, &row, hash);
}

uint32_t definitions_add_string(struct definitions *definitions, const char *text)
{
    struct buffer *valid = &definitions->scratch;
    buffer_clear(valid);
    utf8_append_valid(valid, text);
    definitions->failed |= valid->failed;
    return add_bytes(definitions, DEF_STRING, cursor_over(valid->data, valid->size));
}

void definitions_replace_string(struct definitions *definitions, uint64_t id, const char *text)
{
    size_t offset = definitions->bytes.size;
    utf8_append_valid(&definitions->bytes, text);
    definitions->failed |= definitions->bytes.failed;
    if (!definitions->failed)
        memcpy(fields_of(definitions, DEF_STRING, id),
               &(struct bytes_row){offset, definitions->bytes.size - offset},
               sizeof(struct bytes_row));
}

uint32_t definitions_add_runs(struct definitions *definitions, struct cursor runs)
{
    return add_bytes(definitions, DEF_RUNS, runs);
}

void definitions_pack(const struct definitions *definitions, struct buffer *message)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        uint32_t count = definitions_count(definitions, kind);
        buffer_put_number(message, count);
        for (uint32_t id = 0; id < count; id++) {
            if (holds_bytes(kind)) {
                struct cursor bytes = key_of(definitions, kind, id);
                buffer_put_bytes(message, bytes.next, cursor_left(&bytes));
                continue;
            }
            for (size_t field = 0; field < schemas[kind].width; field++)
                buffer_put_number(message, fields_of(definitions, kind, id)[field]);
        }
    }
    message->failed |= definitions->failed;
}

static uint32_t merge_row(struct definitions *definitions, enum definition_kind kind,
                          struct cursor *message, const struct id_mapping *mapping)
{
    if (holds_bytes(kind))
        return add_bytes(definitions, kind, cursor_bytes(message));
    uint64_t fields[FIELDS_MAX] = {0};
    for (size_t field = 0; field < schemas[kind].width; field++) {
        uint8_t reference = schemas[kind].references[field];
        fields[field] = cursor_number(message);
        if (reference)
            fields[field] = id_mapping_get(mapping, reference - 1, fields[field]);
    }
    return definitions_add(definitions, kind, fields);
}

void definitions_merge(struct definitions *definitions, struct cursor *message,
                       struct id_mapping *mapping)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        uint64_t count = cursor_number(message);
        for (uint32_t id = 0; id < count && !message->failed; id++)
            if (!id_mapping_set(mapping, kind, id, merge_row(definitions, kind, message, mapping)))
                definitions->failed = true;
    }
    definitions->failed |= message->failed;
}

void definitions_release(struct definitions *definitions)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        buffer_release(&definitions->tables[kind].rows);
        map_release(&definitions->tables[kind].ids);
    }
    buffer_release(&definitions->bytes);
    buffer_release(&definitions->scratch);
}

bool id_mapping_set(struct id_mapping *mapping, enum definition_kind kind, uint32_t from,
                    uint32_t to)
{
    uint32_t count = id_mapping_count(mapping, kind);
    if (from >= count) {
        size_t size = ((size_t)from + 1 - count) * sizeof(uint32_t);
        void *added = buffer_extend(&mapping->ids[kind], size);
        if (!added)
            return false;
        memset(added, 0xff, size);
    }
    BUFFER_ITEMS(&mapping->ids[kind], uint32_t)[from] = to;
    return true;
}

void id_mapping_compose(struct id_mapping *mapping, const struct id_mapping *further)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        uint32_t *ids = BUFFER_ITEMS(&mapping->ids[kind], uint32_t);
        for (uint32_t i = 0; i < id_mapping_count(mapping, kind); i++)
            ids[i] = id_mapping_get(further, kind, ids[i]);
    }
}

void id_mapping_release(struct id_mapping *mapping)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        buffer_release(&mapping->ids[kind]);
}
