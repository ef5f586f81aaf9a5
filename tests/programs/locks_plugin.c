/* Records in its constructor, once another thread has started recording, or is stuck trying. */
#include "waiting.h"

#include <fcntl.h>
#include <papitrace.h>
#include <unistd.h>

static void work(void)
{
    PAPITRACE_SCOPE("plugin");
}

__attribute__((constructor, no_instrument_function)) static void start(void)
{
    close(creat("loading", 0600));
    wait_until_others_sleep();
    work();
}
