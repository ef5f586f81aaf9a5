#include "counters/encoding.h"

#include "base/text.h"
#include "counters/libraries.h"

#include <perfmon/pfmlib_perf_event.h>

#define PFM_FUNCTION(name) ((__typeof__(name) *)private_symbol(#name))

bool encoding_from_name(struct encoding *encoding, const char *name, struct counter *counter)
{
    /* PAPI shuts libpfm4 down when it finds no CPU that it knows, so always start it. */
    __typeof__(pfm_initialize) *initialize = PFM_FUNCTION(pfm_initialize);
    if (!initialize || initialize() != PFM_SUCCESS)
        return false;

    struct perf_event_attr attributes = {0};
    pfm_perf_encode_arg_t argument = {.attr = &attributes, .size = sizeof argument};
    int modes = (encoding->user ? PFM_PLM3 : 0) | (encoding->kernel ? PFM_PLM0 : 0);
    if (PFM_FUNCTION(pfm_get_os_event_encoding)(name, modes, PFM_OS_PERF_EVENT_EXT, &argument) !=
        PFM_SUCCESS)
        return false;
    *encoding =
        (struct encoding){.type = attributes.type,
                          .config = {attributes.config, attributes.config1, attributes.config2},
                          .user = !attributes.exclude_user,
                          .kernel = !attributes.exclude_kernel};

    pfm_event_info_t info = {.size = sizeof info};
    if (PFM_FUNCTION(pfm_get_event_info)(argument.idx, PFM_OS_NONE, &info) == PFM_SUCCESS &&
        info.desc)
        text_format(counter->description, sizeof counter->description, "%.300s", info.desc);
    return true;
}
