/* Takes a million page faults in ten regions. It reuses a few pages, so as to time the faults and
 * not the machine's supply of memory. */
#include <papitrace.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    REGIONS = 10,
    ROUNDS = 100,
    PAGES = 1000
};

int main(void)
{
    size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *pages =
        mmap(NULL, PAGES * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)pages, PAGES * page_size, MADV_NOHUGEPAGE);
    for (int region = 0; region < REGIONS; region++) {
        PAPITRACE_SCOPE("faults");
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t page = 0; page < PAGES; page++)
                pages[page * page_size] = 1;
            madvise((void *)pages, PAGES * page_size, MADV_DONTNEED);
        }
    }
    return 0;
}
