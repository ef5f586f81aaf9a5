/* Relies on PAPI's high-level API to initialise the library, and prints what it then finds. */
#include <papi.h>
#include <stdio.h>

int main(void)
{
    int set = PAPI_NULL;
    PAPI_hl_region_begin("a");
    PAPI_hl_region_end("a");
    int has_threads = (PAPI_is_initialized() & PAPI_THREAD_LEVEL_INITED) != 0;
    printf("%d %d\n", has_threads, PAPI_create_eventset(&set));
    return 0;
}
