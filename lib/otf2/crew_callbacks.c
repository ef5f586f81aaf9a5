#include "otf2/crew_callbacks.h"

#include "job/crew.h"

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

static OTF2_CallbackCode get_size(void *crew, OTF2_CollectiveContext *context, uint32_t *size)
{
    (void)context;
    *size = ((const struct crew *)crew)->size;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode get_rank(void *crew, OTF2_CollectiveContext *context, uint32_t *rank)
{
    (void)context;
    *rank = ((const struct crew *)crew)->rank;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode barrier(void *crew, OTF2_CollectiveContext *context)
{
    (void)context;
    return code_of(crew_all(crew, true));
}

static OTF2_CallbackCode broadcast(void *crew, OTF2_CollectiveContext *context, void *data,
                                   uint32_t count, OTF2_Type type, uint32_t root)
{
    (void)context;
    return code_of(root == 0 && crew_broadcast_bytes(crew, data, count * size_of(type)));
}

/* libotf2 demands these four operations, but calls them only for SIONlib's files, never for plain
 * ones. Should that change, the archive fails with an error and the journals stay. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define REFUSED(name, ...)                                                                         \
    static OTF2_CallbackCode name(void *crew, OTF2_CollectiveContext *context, const void *in,     \
                                  __VA_ARGS__, OTF2_Type type, uint32_t root)                      \
    {                                                                                              \
        return OTF2_CALLBACK_ERROR;                                                                \
    }
REFUSED(gather_or_scatter, void *out, uint32_t count)
REFUSED(gather_varying, uint32_t count, void *out, const uint32_t *counts)
REFUSED(scatter_varying, const uint32_t *counts, void *out, uint32_t count)
// NOLINTEND(misc-unused-parameters)

const OTF2_CollectiveCallbacks crew_callbacks = {.otf2_get_size = get_size,
                                                 .otf2_get_rank = get_rank,
                                                 .otf2_barrier = barrier,
                                                 .otf2_bcast = broadcast,
                                                 .otf2_gather = gather_or_scatter,
                                                 .otf2_gatherv = gather_varying,
                                                 .otf2_scatter = gather_or_scatter,
                                                 .otf2_scatterv = scatter_varying};
