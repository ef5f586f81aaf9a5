/* Records in its constructor, after giving another thread the time to start recording. */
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
    usleep(300000);
    work();
}
