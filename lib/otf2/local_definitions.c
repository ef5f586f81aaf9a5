#include "otf2/local_definitions.h"

static const struct {
    enum definition_kind kind;
    OTF2_MappingType type;
} mapped_kinds[] = {
    {DEF_STRING, OTF2_MAPPING_STRING},
    {DEF_ATTRIBUTE, OTF2_MAPPING_ATTRIBUTE},
    {DEF_REGION, OTF2_MAPPING_REGION},
    {DEF_GROUP, OTF2_MAPPING_GROUP},
    {DEF_CLASS, OTF2_MAPPING_METRIC},
    {DEF_COMM, OTF2_MAPPING_COMM},
    {DEF_PARAMETER, OTF2_MAPPING_PARAMETER},
    {DEF_RMA_WINDOW, OTF2_MAPPING_RMA_WIN},
    {DEF_FILE, OTF2_MAPPING_IO_FILE},
    {DEF_FILE_HANDLE, OTF2_MAPPING_IO_HANDLE},
    {DEF_CONTEXT, OTF2_MAPPING_CALLING_CONTEXT},
    {DEF_TIMER, OTF2_MAPPING_INTERRUPT_GENERATOR},
};

/* A pair of ids takes up to ten bytes. A dense table has at most twice as many ids as are used. */
enum {
    BYTES_PER_USED_ID = 10
};

struct span {
    const struct used_id *ids;
    size_t count;
};

static struct span used_of_kind(const struct written_location *location, enum definition_kind kind)
{
    struct span span = {0};
    const struct used_id *used = BUFFER_ITEMS(&location->used, struct used_id);
    for (size_t i = 0; i < BUFFER_COUNT(&location->used, struct used_id); i++)
        if (used[i].kind == kind && span.count++ == 0)
            span.ids = &used[i];
    return span;
}

uint64_t local_definitions_record_size(const struct written_location *location)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < COUNT_OF(mapped_kinds); i++)
        longest = MAX_OF(longest, used_of_kind(location, mapped_kinds[i].kind).count);
    return longest * BYTES_PER_USED_ID;
}

/* NULL where every id stays the same. A reader finds an id faster in a dense table, where those
 * that no event uses may map to anything. */
static OTF2_IdMap *table_of(struct writer *writer, struct span used, const struct id_mapping *ids,
                            enum definition_kind kind)
{
    size_t same = 0;
    while (same < used.count && id_mapping_get(ids, kind, used.ids[same].id) == used.ids[same].id)
        same++;
    if (same == used.count)
        return NULL;

    size_t limit = (size_t)used.ids[used.count - 1].id + 1;
    bool is_dense = limit <= 2 * used.count;
    size_t count = is_dense ? limit : used.count;
    OTF2_IdMap *table = OTF2_IdMap_Create(is_dense ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE, count);
    if (!table)
        writer_fail(writer, "out of memory");
    for (size_t i = 0; table && i < count; i++) {
        uint32_t id = is_dense ? (uint32_t)i : used.ids[i].id;
        uint32_t global = id_mapping_get(ids, kind, id);
        writer_check(writer, OTF2_IdMap_AddIdPair(table, id, global == NO_ID ? 0 : global));
    }
    return table;
}

void local_definitions_write(struct writer *writer, const struct written_location *location,
                             const struct id_mapping *ids, const struct clock_offsets *offsets)
{
    OTF2_DefWriter *out = OTF2_Archive_GetDefWriter(writer->archive, location->id);
    if (!out)
        writer_fail(writer, "out of memory");
    for (size_t i = 0; i < COUNT_OF(mapped_kinds) && !writer->failed; i++) {
        enum definition_kind kind = mapped_kinds[i].kind;
        OTF2_IdMap *table = table_of(writer, used_of_kind(location, kind), ids, kind);
        if (table) {
            writer_check(writer,
                         OTF2_DefWriter_WriteMappingTable(out, mapped_kinds[i].type, table));
            OTF2_IdMap_Free(table);
        }
    }
    for (size_t i = 0; i < 2 && !writer->failed; i++)
        writer_check(writer, OTF2_DefWriter_WriteClockOffset(out, offsets->ticks[i],
                                                             offsets->offsets[i], 0));
    if (!writer->failed)
        writer_check(writer, OTF2_Archive_CloseDefWriter(writer->archive, out));
}
