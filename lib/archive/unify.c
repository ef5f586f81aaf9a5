#include "archive/unify.h"

struct merging {
    struct definitions *definitions;
    size_t merged;
    struct id_mapping of_child[TEAM_CHILDREN_MAX];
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

static bool receive_mapping(const struct team *team, struct id_mapping *mapping)
{
    struct buffer message = {0};
    team_receive(team, team_parent(team), &message);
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

static void send_mapping(const struct team *team, uint32_t child, const struct id_mapping *mapping)
{
    struct buffer message = {0};
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        buffer_put_bytes(&message, mapping->ids[kind].data, mapping->ids[kind].size);
    team_send(team, child, &message);
    buffer_release(&message);
}

void unify(const struct team *team, struct definitions *definitions, struct id_mapping *global)
{
    struct merging merging = {.definitions = definitions};
    team_reduce(team, merge_child, pack_for_parent, &merging);

    bool mapped =
        team->rank == 0 ? set_identity(definitions, global) : receive_mapping(team, global);
    definitions->failed |= !mapped;

    uint32_t children[TEAM_CHILDREN_MAX];
    for (size_t i = team_children(team, children); i-- > 0;) {
        id_mapping_compose(&merging.of_child[i], global);
        send_mapping(team, children[i], &merging.of_child[i]);
        id_mapping_release(&merging.of_child[i]);
    }
}
