#include "otf2/used_ids.h"

#include <stdlib.h>

bool used_ids_add(struct used_ids *used, enum definition_kind kind, uint32_t id)
{
    if (used_ids_have(used, kind, id))
        return true;
    buffer_append(&used->list, &(struct used_id){kind, id}, sizeof(struct used_id));
    return !used->list.failed && id_mapping_set(&used->last_user, kind, id, used->location);
}

static int by_kind_and_id(const void *a, const void *b)
{
    const struct used_id *first = a;
    const struct used_id *second = b;
    if (first->kind != second->kind)
        return first->kind < second->kind ? -1 : 1;
    return (first->id > second->id) - (first->id < second->id);
}

struct buffer used_ids_take(struct used_ids *used)
{
    struct buffer list = used->list;
    if (list.size > 0)
        qsort(list.data, BUFFER_COUNT(&list, struct used_id), sizeof(struct used_id),
              by_kind_and_id);
    used->list = (struct buffer){0};
    used->location++;
    return list;
}

void used_ids_release(struct used_ids *used)
{
    id_mapping_release(&used->last_user);
    buffer_release(&used->list);
}
