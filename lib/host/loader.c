#include "host/loader.h"

#include "base/compiler.h"
#include "host/stacks.h"

#include <dlfcn.h>
#include <stddef.h>

struct task {
    void (*work)(void *context);
    void *context;
};

static THREAD_LOCAL struct task *waiting;

static void do_waiting_task(void)
{
    struct task *task = waiting;
    waiting = NULL;
    if (task)
        task->work(task->context);
}

/* No function takes the loader's lock for its caller, but dlsym holds it while it asks a resolver.
 */
__attribute__((used)) static void (*resolve_hook(void))(void)
{
    do_waiting_task();
    return do_waiting_task;
}

EXPORTED void papitrace_loader_hook(void) __attribute__((ifunc("resolve_hook")));

/* A static link hides the hook. The lookup has then at least waited for any loading to end. */
static void call_through_hook(void *task)
{
    waiting = task;
    if (!dlsym(RTLD_DEFAULT, "papitrace_loader_hook"))
        dlerror();
    do_waiting_task();
}

void loader_call(void (*work)(void *context), void *context)
{
    stack_call_on_own(call_through_hook, &(struct task){work, context});
}
