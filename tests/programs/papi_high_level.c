/* Knows nothing of papitrace. */
#include <papi.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile char *fresh;
static long page_size;

static void touch(int pages)
{
    for (; pages > 0; pages--, fresh += page_size)
        *fresh = 1;
}

int main(void)
{
    page_size = sysconf(_SC_PAGESIZE);
    size_t size = (size_t)(2000 * page_size);
    fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)fresh, size, MADV_NOHUGEPAGE);

    /* A first round lets the program's own lazy binding, and the new names, take their faults. */
    int failures = 0;
    for (int scale = 0; scale <= 1; scale++) {
        failures |= PAPI_hl_region_begin("first");
        touch(100 * scale);
        failures |= PAPI_hl_read("first");
        touch(200 * scale);
        failures |= PAPI_hl_region_begin("second");
        touch(30 * scale);
        failures |= PAPI_hl_region_end("first");
        touch(4 * scale);
        failures |= PAPI_hl_region_end("second");
        failures |= PAPI_hl_stop();
    }
    return failures != PAPI_OK || PAPI_hl_region_end("never begun") == PAPI_OK;
}
