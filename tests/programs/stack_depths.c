/* stack_depths READS: touches ten pages in a region, each time in a new part of the stack, at
 * another distance from a page's end. Before each it makes READS other reads. It yields the CPU
 * inside the region, so that the leave takes the deepest way that there is. */
#include "resident.h"

#include <alloca.h>
#include <papitrace.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PAGES = 10
};

__attribute__((noinline)) static void visit_below(size_t depth, volatile char *pages,
                                                  long page_size)
{
    volatile char *above = alloca(depth);
    above[0] = 0;
    papitrace_region_begin("fresh");
    for (long page = 0; page < PAGES; page++)
        pages[page * page_size] = 1;
    usleep(50);
    papitrace_region_end("fresh");
    above[0] = 1;
}

int main(int argc, char **argv)
{
    long page_size = sysconf(_SC_PAGESIZE);
    papitrace_region_define("fresh", NULL, 0);
    for (long round = 0; round < 64 && argc > 1; round++) {
        for (long left = strtol(argv[1], NULL, 10); left > 0; left -= 2) {
            PAPITRACE_SCOPE("warm");
        }
        stay_resident();
        char *pages = mmap(NULL, (size_t)(PAGES * page_size), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        visit_below((size_t)((round + 1) * (8 * 4096 + 64)), pages, page_size);
    }
    return 0;
}
