/* Offers PAPI software-defined events, whose values are exact, and changes them inside regions. */
#include <papitrace.h>
#include <pthread.h>
#include <sde_lib.h>

static long long items;
static long long level = 40;
static double energy;

static void *work(void *unused)
{
    papitrace_region_begin("outer");
    items += 5;
    papitrace_region_begin("inner");
    items += 37;
    level -= 50;
    energy += 0.75;
    papitrace_region_end("inner");
    papitrace_region_end("outer");
    return unused;
}

int main(void)
{
    papi_handle_t library = papi_sde_init("App");
    papi_sde_register_counter(library, "items", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long,
                              &items);
    papi_sde_describe_counter(library, "items", "Items processed");
    papi_sde_register_counter(library, "level", PAPI_SDE_RO | PAPI_SDE_INSTANT, PAPI_SDE_long_long,
                              &level);
    papi_sde_register_counter(library, "energy", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_double,
                              &energy);
    work(NULL);
    pthread_t thread;
    return pthread_create(&thread, NULL, work, NULL) || pthread_join(thread, NULL);
}
