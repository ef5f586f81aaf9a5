#include "otf2/unify.h"

struct merging {
    struct definitions *definitions;
    size_t merged;
    struct id_mapping of_child[CREW_CHILDREN_MAX];
};

static void merge_child(void *context, struct cursor *message)
{
    struct merging *merging = context;
    definitions_merge(merging->definitions, message, &merging->of_child[merging->merged++]);
}

static void pack_for_parent(void *context, struct buffer *message)
{
    const struct merging *merging = context;
    definitions_pack(merging->definitions, message);
}

static bool set_identity(const struct definitions *definitions, struct id_mapping *mapping)
{
    bool complete = true;
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        for (uint32_t id = 0; id < definitions_count(definitions, kind); id++)
            complete &= id_mapping_set(mapping, kind, id, id);
    return complete;
}

static bool receive_mapping(const struct crew *crew, struct id_mapping *mapping)
{
    struct buffer message = {0};
    crew_receive(crew, crew_parent(crew), &message);
    struct cursor cursor = cursor_over(message.data, message.size);
    bool complete = !message.failed;
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        struct cursor ids = cursor_bytes(&cursor);
        buffer_append(&mapping->ids[kind], ids.next, cursor_left(&ids));
        complete &= !mapping->ids[kind].failed;
    }
    buffer_release(&message);
    return complete && !cursor.failed;
}

static void send_mapping(const struct crew *crew, uint32_t child, const struct id_mapping *mapping)
{
    struct buffer message = {0};
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        buffer_put_bytes(&message, mapping->ids[kind].data, mapping->ids[kind].size);
    crew_send(crew, child, &message);
    buffer_release(&message);
}

void unify(const struct crew *crew, struct definitions *definitions, struct id_mapping *global)
{
    struct merging merging = {.definitions = definitions};
    crew_reduce(crew, merge_child, pack_for_parent, &merging);

    bool mapped =
        crew->rank == 0 ? set_identity(definitions, global) : receive_mapping(crew, global);
    definitions->failed |= !mapped;

    uint32_t children[CREW_CHILDREN_MAX];
    for (size_t i = crew_children(crew, children); i-- > 0;) {
        id_mapping_compose(&merging.of_child[i], global);
        send_mapping(crew, children[i], &merging.of_child[i]);
        id_mapping_release(&merging.of_child[i]);
    }
}
