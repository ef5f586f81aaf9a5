#include <papitrace.h>

void kernel_in_c(void);

void kernel_in_c(void)
{
    papitrace_region_begin("kernel");
    papitrace_region_end("kernel");
}
