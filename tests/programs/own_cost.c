/* Calls a function often, in the ways that make an empty one look long. */
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef SLOW_COUNTER
#include <sde_lib.h>
#endif

#define UNHOOKED __attribute__((no_instrument_function))

static long calls;

UNHOOKED static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

UNHOOKED static void spin_20_microseconds(void)
{
    for (long long end = now_ns() + 20000; now_ns() < end;)
        continue;
}

#ifdef SLOW_COUNTER
UNHOOKED static long long read_slowly(void *unused)
{
    (void)unused;
    spin_20_microseconds();
    return 0;
}
#endif

static void tiny(void)
{
}

static void wrapper(void)
{
    tiny();
}

static void busy(void)
{
    spin_20_microseconds();
}

/* A rare sleep looks just like the loss of the CPU on a busy machine. */
static void held_up(long call)
{
    if (call % 2000 == 1000)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
}

static void waiting(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 1}, NULL);
}

static void last(void)
{
}

/* It is throttled while its outermost call is still open. */
static void recursive(int is_outermost)
{
    for (long i = 0; is_outermost && i < calls; i++)
        recursive(0);
    if (is_outermost)
        last();
}

UNHOOKED int main(int argc, char **argv)
{
#ifdef SLOW_COUNTER
    papi_sde_register_counter_cb(papi_sde_init("App"), "slow", PAPI_SDE_RO | PAPI_SDE_DELTA,
                                 PAPI_SDE_long_long, read_slowly, NULL);
#endif
    if (argc != 3)
        return 2;
    calls = strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "recursive") == 0) {
        recursive(1);
        last();
        return 0;
    }
    void (*function)(void) = strcmp(argv[1], "busy") == 0      ? busy
                             : strcmp(argv[1], "waiting") == 0 ? waiting
                             : strcmp(argv[1], "wrapper") == 0 ? wrapper
                                                               : tiny;
    for (long i = 0; i < calls; i++)
        strcmp(argv[1], "held_up") == 0 ? held_up(i) : function();
    return 0;
}
