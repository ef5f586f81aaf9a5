#include "archive/local_definitions.h"

static const struct {
    enum definition_kind kind;
    OTF2_MappingType type;
} mapped_kinds[] = {
    {DEF_STRING, OTF2_MAPPING_STRING},       {DEF_ATTRIBUTE, OTF2_MAPPING_ATTRIBUTE},
    {DEF_REGION, OTF2_MAPPING_REGION},       {DEF_GROUP, OTF2_MAPPING_GROUP},
    {DEF_CLASS, OTF2_MAPPING_METRIC},        {DEF_COMM, OTF2_MAPPING_COMM},
    {DEF_PARAMETER, OTF2_MAPPING_PARAMETER}, {DEF_RMA_WINDOW, OTF2_MAPPING_RMA_WIN},
    {DEF_FILE, OTF2_MAPPING_IO_FILE},        {DEF_FILE_HANDLE, OTF2_MAPPING_IO_HANDLE},
};

uint64_t local_definitions_record_size(const struct id_mapping *ids)
{
    uint64_t longest = 0;
    for (size_t i = 0; i < COUNT_OF(mapped_kinds); i++)
        longest = MAX_OF(longest, id_mapping_count(ids, mapped_kinds[i].kind));
    return longest * 9;
}

/* NULL where every id stays the same. An id that no event uses may map to anything. */
static OTF2_IdMap *table_of(struct writer *writer, const struct id_mapping *ids,
                            enum definition_kind kind)
{
    uint32_t count = id_mapping_count(ids, kind);
    uint32_t same = 0;
    while (same < count &&
           (id_mapping_get(ids, kind, same) == same || id_mapping_get(ids, kind, same) == NO_ID))
        same++;
    if (same == count)
        return NULL;

    OTF2_IdMap *table = OTF2_IdMap_Create(OTF2_ID_MAP_DENSE, count);
    if (!table)
        writer_fail(writer, "out of memory");
    for (uint32_t id = 0; table && id < count; id++) {
        uint32_t global = id_mapping_get(ids, kind, id);
        writer_check(writer, OTF2_IdMap_AddIdPair(table, id, global == NO_ID ? 0 : global));
    }
    return table;
}

static void write_location(struct writer *writer, uint64_t location, OTF2_IdMap *const *tables,
                           const struct clock_offsets *offsets)
{
    OTF2_DefWriter *out = OTF2_Archive_GetDefWriter(writer->archive, location);
    if (!out)
        writer_fail(writer, "out of memory");
    for (size_t i = 0; i < COUNT_OF(mapped_kinds) && !writer->failed; i++)
        if (tables[i])
            writer_check(writer,
                         OTF2_DefWriter_WriteMappingTable(out, mapped_kinds[i].type, tables[i]));
    for (size_t i = 0; i < 2 && !writer->failed; i++)
        writer_check(writer, OTF2_DefWriter_WriteClockOffset(out, offsets->ticks[i],
                                                             offsets->offsets[i], 0));
    if (!writer->failed)
        writer_check(writer, OTF2_Archive_CloseDefWriter(writer->archive, out));
}

void local_definitions_write(struct writer *writer, const uint64_t *locations, size_t count,
                             const struct id_mapping *ids, const struct clock_offsets *offsets)
{
    OTF2_IdMap *tables[COUNT_OF(mapped_kinds)];
    for (size_t i = 0; i < COUNT_OF(mapped_kinds); i++)
        tables[i] = table_of(writer, ids, mapped_kinds[i].kind);
    for (size_t i = 0; i < count && !writer->failed; i++)
        write_location(writer, locations[i], tables, offsets);
    for (size_t i = 0; i < COUNT_OF(mapped_kinds); i++)
        if (tables[i])
            OTF2_IdMap_Free(tables[i]);
}
