#include "adapters/mpi_entry/call_sites.h"

#include "host/guard.h"
#include "job/notice.h"
#include "record/adapter.h"
#include "symbols/modules.h"

/* Half of the regions that fit a short record. */
enum {
    SITES_MAX = 8192
};

THREAD_LOCAL struct caller_of_mpi caller_of_mpi;
extern EXPORTED THREAD_LOCAL struct caller_of_mpi papitrace_inner_caller_of_mpi
    __attribute__((alias("caller_of_mpi")));

struct address_map call_sites;
EXPORT_INNER_DATA(call_sites);

static _Atomic uint32_t site_count;

struct site {
    uintptr_t address;
    uint32_t region;
};

/* A tail call or a function pointer leads from one place to several calls. The later ones are filed
 * by the first one's twin, which is new if another library comes to lie at the address. */
static uintptr_t key_of(const struct site *site)
{
    uint64_t first = address_map_get(&call_sites, site->address);
    return !first || first >> 32 == site->region
               ? site->address
               : UINT64_C(1) << 63 | (uint64_t)(uint32_t)first << 32 | site->region;
}

static void learn(void *opaque)
{
    const struct site *site = opaque;
    uintptr_t key = key_of(site);
    if (address_map_get(&call_sites, key))
        return;
    uint32_t twin = adapter_define_site(site->region, module_locate(site->address, &call_sites));
    address_map_put(&call_sites, key, (uint64_t)site->region << 32 | twin);
    if (++site_count == SITES_MAX)
        notice("MPI is called from more than %d places, and calls from later ones have no site",
               SITES_MAX - 1);
}

uint32_t call_site_learn(uintptr_t site, uint32_t region)
{
    struct site wanted = {site, region};
    if (region && site && !address_map_get(&call_sites, key_of(&wanted)) &&
        site_count < SITES_MAX && !guard_active())
        modules_call_locked_plainly(learn, &wanted);
    uint64_t known = address_map_get(&call_sites, key_of(&wanted));
    return known ? (uint32_t)known : region;
}
