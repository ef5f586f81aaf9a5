#include "record/epoch.h"

#include <sys/mman.h>
#include <unistd.h>

struct epoch_page epoch_page;
EXPORT_INNER_DATA(epoch_page);

/* This covers children made by clone or _Fork, which run no fork handlers. */
void epoch_prepare(void)
{
    if (sysconf(_SC_PAGESIZE) == EPOCH_PAGE_SIZE)
        madvise(&epoch_page, sizeof epoch_page, MADV_WIPEONFORK);
}

void epoch_advance(void)
{
    static uint64_t latest; /* is outside the page, so that it survives a fork */
    latest += EPOCH_STEP;
    atomic_store(&epoch_page.value, latest);
}

void epoch_void(void)
{
    atomic_store(&epoch_page.value, 0);
}
