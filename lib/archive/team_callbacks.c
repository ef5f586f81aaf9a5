#include "archive/team_callbacks.h"

#include "base/team.h"

#include <string.h>

static OTF2_CallbackCode code_of(bool succeeded)
{
    return succeeded ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_ERROR;
}

static size_t size_of(OTF2_Type type)
{
    if (type == OTF2_TYPE_UINT8 || type == OTF2_TYPE_INT8)
        return 1;
    if (type == OTF2_TYPE_UINT16 || type == OTF2_TYPE_INT16)
        return 2;
    return type == OTF2_TYPE_UINT32 || type == OTF2_TYPE_INT32 || type == OTF2_TYPE_FLOAT ? 4 : 8;
}

static OTF2_CallbackCode get_size(void *team, OTF2_CollectiveContext *context, uint32_t *size)
{
    (void)context;
    *size = ((const struct team *)team)->size;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode get_rank(void *team, OTF2_CollectiveContext *context, uint32_t *rank)
{
    (void)context;
    *rank = ((const struct team *)team)->rank;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode barrier(void *team, OTF2_CollectiveContext *context)
{
    (void)context;
    return code_of(team_all(team, true));
}

static OTF2_CallbackCode broadcast(void *team, OTF2_CollectiveContext *context, void *data,
                                   uint32_t count, OTF2_Type type, uint32_t root)
{
    (void)context;
    return code_of(root == 0 && team_broadcast_bytes(team, data, count * size_of(type)));
}

/* Moves each member's `own` elements to or from its share of the root's `all`. libotf2 demands
 * these four operations, but with plain files it never calls them, so they are simply linear. */
static OTF2_CallbackCode exchange(const struct team *team, bool gathers, void *own,
                                  uint32_t own_count, void *all, const uint32_t *counts,
                                  OTF2_Type type, uint32_t root)
{
    size_t size = own_count * size_of(type);
    if (team->rank != root)
        return code_of(gathers ? team->send(team, root, own, size)
                               : team->receive(team, root, own, size));
    bool succeeded = true;
    char *share = all;
    for (uint32_t member = 0; member < team->size; member++, share += size) {
        size = (counts ? counts[member] : own_count) * size_of(type);
        if (member == root)
            memcpy(gathers ? share : own, gathers ? own : share, size);
        else
            succeeded &= gathers ? team->receive(team, member, share, size)
                                 : team->send(team, member, share, size);
    }
    return code_of(succeeded);
}

static OTF2_CallbackCode gather_varying(void *team, OTF2_CollectiveContext *context, const void *in,
                                        uint32_t count, void *out, const uint32_t *counts,
                                        OTF2_Type type, uint32_t root)
{
    (void)context;
    return exchange(team, true, (void *)in, count, out, counts, type, root);
}

static OTF2_CallbackCode gather(void *team, OTF2_CollectiveContext *context, const void *in,
                                void *out, uint32_t count, OTF2_Type type, uint32_t root)
{
    return gather_varying(team, context, in, count, out, NULL, type, root);
}

static OTF2_CallbackCode scatter_varying(void *team, OTF2_CollectiveContext *context,
                                         const void *in, const uint32_t *counts, void *out,
                                         uint32_t count, OTF2_Type type, uint32_t root)
{
    (void)context;
    return exchange(team, false, out, count, (void *)in, counts, type, root);
}

static OTF2_CallbackCode scatter(void *team, OTF2_CollectiveContext *context, const void *in,
                                 void *out, uint32_t count, OTF2_Type type, uint32_t root)
{
    return scatter_varying(team, context, in, NULL, out, count, type, root);
}

const OTF2_CollectiveCallbacks team_callbacks = {.otf2_get_size = get_size,
                                                 .otf2_get_rank = get_rank,
                                                 .otf2_barrier = barrier,
                                                 .otf2_bcast = broadcast,
                                                 .otf2_gather = gather,
                                                 .otf2_gatherv = gather_varying,
                                                 .otf2_scatter = scatter,
                                                 .otf2_scatterv = scatter_varying};
