/* A program with an instrumented allocator that must not be entered twice. */
#include <stdlib.h>
#include <string.h>

static char arena[64 << 20];
static size_t used;
static int is_inside;

__attribute__((noinline)) static void *carve(size_t size)
{
    size_t *header = (size_t *)(arena + used);
    used += (size + 31) / 16 * 16;
    *header = size;
    return used <= sizeof arena ? header + 2 : NULL;
}

void *malloc(size_t size)
{
    if (is_inside++)
        abort();
    void *memory = carve(size);
    is_inside--;
    return memory;
}

void *calloc(size_t nmemb, size_t size)
{
    return carve(nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    void *moved = carve(size);
    size_t old_size = ptr ? ((size_t *)ptr)[-2] : 0;
    return moved && ptr ? memcpy(moved, ptr, old_size < size ? old_size : size) : moved;
}

void free(void *ptr)
{
    (void)ptr;
}

int main(void)
{
    void *volatile memory = malloc(8);
    free(memory);
    return 0;
}
