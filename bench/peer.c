/* peer COUNT: the same work for every tracer, which peers.py chooses when it builds this. It prints
 * the nanoseconds for two clock reads, and what the tracer adds to a call of an empty function. */
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>

#if defined(WITH_PAPITRACE)
#include <papitrace.h>
#define REGION(name) (papitrace_region_begin(name), papitrace_region_end(name))
#elif defined(WITH_PAPI)
#include <papi.h>
#define REGION(name) (PAPI_hl_region_begin(name) || PAPI_hl_region_end(name) ? exit(3) : (void)0)
#elif defined(WITH_CALIPER)
#include <caliper/cali.h>
#define REGION(name) (cali_begin_region(name), cali_end_region(name))
#elif defined(SCOREP_USER_ENABLE)
#include <scorep/SCOREP_User.h>
#define REGION(name) SCOREP_USER_REGION_BY_NAME_BEGIN(name, 0) SCOREP_USER_REGION_BY_NAME_END(name)
#else
#define REGION(name) /* -finstrument-functions does the marking */
#endif

enum {
    SLICES = 50
};

__attribute__((noinline)) static void traced(void)
{
    __asm__ volatile("");
    REGION("solver_iteration");
}

__attribute__((noinline)) UNTRACED static void untraced(void)
{
    __asm__ volatile("");
}

UNTRACED int main(int argc, char **argv)
{
    long slice_size = argc > 1 ? strtol(argv[1], NULL, 10) / SLICES : 1;
    double floor = 0;
    double added = 0;
    traced();
    for (int slice = 0; slice < SLICES; slice++) {
        double start = now_ns();
        clock_reads(slice_size);
        double after_floor = now_ns();
        for (long i = 0; i < slice_size; i++)
            untraced();
        double after_untraced = now_ns();
        for (long i = 0; i < slice_size; i++)
            traced();
        floor += after_floor - start;
        added += (now_ns() - after_untraced) - (after_untraced - after_floor);
    }
    printf("%f %f\n", floor / (double)(slice_size * SLICES), added / (double)(slice_size * SLICES));
    return 0;
}
