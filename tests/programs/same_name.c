/* Built with -finstrument-functions: a marked region ends inside the function of the same name. */
#include <papitrace.h>

static void after(void)
{
}

static int solve(void)
{
    return papitrace_region_end("solve");
}

int main(void)
{
    papitrace_region_begin("solve");
    int status = solve();
    after();
    return status;
}
