/* papi_high_level ROUNDS: knows nothing of papitrace. Every round does the same. */
#include "resident.h"

#include <papi.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile char *fresh;
static long page_size;

static void touch(int pages)
{
    for (; pages > 0; pages--, fresh += page_size)
        *fresh = 1;
}

int main(int argc, char **argv)
{
    stay_resident();
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    page_size = sysconf(_SC_PAGESIZE);
    size_t size = (size_t)(rounds * 400 * page_size);
    fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)fresh, size, MADV_NOHUGEPAGE);

    int failures = 0;
    for (long round = 0; round < rounds; round++) {
        failures |= PAPI_hl_region_begin("first");
        touch(100);
        failures |= PAPI_hl_read("first");
        touch(200);
        failures |= PAPI_hl_region_begin("second");
        touch(30);
        failures |= PAPI_hl_region_end("first");
        touch(4);
        failures |= PAPI_hl_region_end("second");
        failures |= PAPI_hl_stop();
    }
    return failures != PAPI_OK || PAPI_hl_region_end("never begun") == PAPI_OK;
}
