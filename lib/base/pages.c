#include "base/pages.h"

#include "base/compiler.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SLAB_SIZE = 64 * 1024,
    ALIGNMENT = 8
};

void *pages_allocate(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

/* Copies instead of calling mremap, which ThreadSanitizer does not follow. */
void *pages_resize(void *pages, size_t old_size, size_t new_size)
{
    void *resized = pages_allocate(new_size);
    if (resized && pages) {
        memcpy(resized, pages, MIN_OF(old_size, new_size));
        pages_release(pages, old_size);
    }
    return resized;
}

void *pages_reserve(size_t size)
{
    void *pages = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

bool pages_commit(void *reserved, size_t size)
{
    return mprotect(reserved, size, PROT_READ | PROT_WRITE) == 0;
}

void pages_release(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

struct slab {
    _Atomic size_t used;
    char bytes[SLAB_SIZE - sizeof(size_t)];
};

void *permanent_allocate(size_t size)
{
    static _Atomic(struct slab *) newest;
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > SLAB_SIZE / 4)
        return pages_allocate(size);
    for (;;) {
        struct slab *slab = newest;
        size_t start = slab ? atomic_fetch_add(&slab->used, size) : SLAB_SIZE;
        if (slab && start + size <= sizeof slab->bytes)
            return slab->bytes + start;
        struct slab *fresh = pages_allocate(sizeof *fresh);
        if (!fresh)
            return NULL;
        if (!atomic_compare_exchange_strong(&newest, &slab, fresh))
            pages_release(fresh, sizeof *fresh);
    }
}

char *permanent_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = permanent_allocate(size);
    return copy ? memcpy(copy, text, size) : NULL;
}
