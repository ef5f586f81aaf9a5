#include "adapters/io/stand_in.h"

#include <dlfcn.h>
#include <errno.h>

extern HIDDEN struct successor first_successor[] __asm__("__start_io_successors");
extern HIDDEN struct successor end_of_successors[] __asm__("__stop_io_successors");

void *successor_find(struct successor *successor)
{
    int saved_errno = errno;
    void *function = dlsym(RTLD_NEXT, successor->name);
    successor->function = function;
    errno = saved_errno;
    return function;
}

/* A signal handler must not call dlsym. So only other libraries' constructors come before this. */
__attribute__((constructor)) static void find_all(void)
{
    for (struct successor *each = first_successor; each < end_of_successors; each++)
        if (!successor_of(each))
            dlerror();
}
