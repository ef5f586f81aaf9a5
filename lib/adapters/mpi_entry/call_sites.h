/* Where the program calls MPI from. Each place gets a twin of the call's region, which a wrapper
 * finds without a lock. The place is named only when the archive is written. */
#ifndef PAPITRACE_ADAPTERS_MPI_ENTRY_CALL_SITES_H
#define PAPITRACE_ADAPTERS_MPI_ENTRY_CALL_SITES_H

#include "base/address_map.h"

/* An MPI's Fortran bindings may call its C functions, so Fortran's address wins until it is taken.
 */
extern INNER_DATA THREAD_LOCAL struct caller_of_mpi {
    uintptr_t in_c, in_fortran;
} caller_of_mpi;

/* For the function that the program has called. */
#define NOTE_CALLER(language) (caller_of_mpi.language = (uintptr_t)__builtin_return_address(0))

static ALWAYS_INLINE uintptr_t call_site_take(void)
{
    uintptr_t in_fortran = caller_of_mpi.in_fortran;
    caller_of_mpi.in_fortran = 0;
    return in_fortran ? in_fortran : caller_of_mpi.in_c;
}

/* From an address to the first region that was called there, above that region's twin. */
extern INNER_DATA struct address_map call_sites;

uint32_t call_site_learn(uintptr_t site, uint32_t region);

static ALWAYS_INLINE uint32_t call_site_region(uintptr_t site, uint32_t region)
{
    uint64_t known = address_map_get(&call_sites, site);
    return likely(known >> 32 == region) ? (uint32_t)known : call_site_learn(site, region);
}

#endif
