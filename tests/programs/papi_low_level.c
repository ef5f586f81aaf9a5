/* papi_low_level EVENT [papitrace]: counts an event with PAPI itself, while papitrace counts it
 * too. With the second argument, papitrace starts first. */
#include "resident.h"

#include <papi.h>
#include <papitrace.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef WITH_SDE
#include <sde_lib.h>
#endif

static long long items;
static int set = PAPI_NULL;

/* Raises both the software-defined event and the page faults by `amount`. Returns PAPI's count. */
static long long work(const char *name, long amount)
{
    stay_resident();
    long page_size = sysconf(_SC_PAGESIZE);
    volatile char *fresh = mmap(NULL, (size_t)(amount * page_size), PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long long counts[2] = {0};
    papitrace_region_begin(name);
    if (set != PAPI_NULL)
        PAPI_read(set, &counts[0]);
    for (long page = 0; page < amount; page++, items++)
        fresh[page * page_size] = 1;
    if (set != PAPI_NULL)
        PAPI_read(set, &counts[1]);
    papitrace_region_end(name);
    return counts[1] - counts[0];
}

int main(int argc, char **argv)
{
#ifdef WITH_SDE
    papi_sde_register_counter(papi_sde_init("App"), "items", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &items);
#endif
    if (argc > 2)
        work("before", 1);
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || PAPI_create_eventset(&set) ||
        PAPI_add_named_event(set, argv[1]) || PAPI_start(set))
        return 1;
    work("warm-up", 1);
    printf("%lld\n", work("during", 20));
    if (PAPI_stop(set, &(long long){0}))
        return 2;
    PAPI_shutdown();
    set = PAPI_NULL;
    work("after", 300);
    return 0;
}
