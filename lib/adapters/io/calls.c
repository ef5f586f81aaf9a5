#include "adapters/io/calls.h"

#include "host/guard.h"

#define CALL_TRAITS(name, interface, action) {#name, INTERFACE_##interface, ACTION_##action},
const struct call_traits call_traits[CALL_COUNT] = {FILE_CALLS(CALL_TRAITS)};

static _Atomic uint32_t regions[CALL_COUNT];

bool call_may_be_wanted(enum call_id id)
{
    uint32_t region = regions[id];
    return !adapter_is_switched_off() && (!region || adapter_region_is_recorded(region)) &&
           !guard_active() && !adapter_is_inside(PARADIGM_MPI);
}

uint32_t call_region(enum call_id id)
{
    const struct call_traits *call = &call_traits[id];
    if (!regions[id])
        regions[id] = adapter_define_region(&(struct region_description){
            PARADIGM_IO, call->action <= ACTION_FLUSH ? ROLE_FILE_IO : ROLE_FILE_METADATA,
            call->name, call->interface == INTERFACE_POSIX ? "POSIX" : "ISO C", 0, NULL});
    return adapter_region_is_recorded(regions[id]) ? regions[id] : 0;
}

uint32_t call_region_of_runs(void)
{
    static _Atomic uint32_t region;
    if (!region)
        region = adapter_define_region(&(struct region_description){
            PARADIGM_IO, ROLE_ARTIFICIAL, "Small file calls", "POSIX", 0, NULL});
    return region;
}
