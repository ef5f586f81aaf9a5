/* The local ids that one location's events use, so that its mapping tables need hold no others. */
#ifndef PAPITRACE_OTF2_USED_IDS_H
#define PAPITRACE_OTF2_USED_IDS_H

#include "otf2/definitions.h"

struct used_id {
    uint32_t kind;
    uint32_t id;
};

struct used_ids {
    struct id_mapping last_user; /* of each id */
    uint32_t location;           /* counts the process's locations */
    struct buffer list;          /* of struct used_id: the present location's, in any order */
};

static inline bool used_ids_have(const struct used_ids *used, enum definition_kind kind,
                                 uint64_t id)
{
    return id_mapping_get(&used->last_user, kind, id) == used->location;
}

/* False when memory has run out. */
bool used_ids_add(struct used_ids *used, enum definition_kind kind, uint32_t id);

/* Hands over the list, ordered by kind and id, and starts that of the next location. */
struct buffer used_ids_take(struct used_ids *used);
void used_ids_release(struct used_ids *used);

#endif
