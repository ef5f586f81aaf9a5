/* test_points ACTION POINT N: records regions on the main thread and then on another, and is
 * disturbed the Nth time that the library passes the named point.
 *
 * "kill" dies there. "signal" runs a handler that records a region, and "jump" one that leaves by
 * siglongjmp. The program prints how many steps had returned, and how often the handler recorded.
 */
#include <papitrace.h>

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS = 6000
};

static const char *action, *point;
static volatile long countdown, steps, handled;
static sigjmp_buf next_step;
static papitrace_region step, hidden, handler;

void papitrace_test_point(const char *name);

__attribute__((visibility("default"))) void papitrace_test_point(const char *name)
{
    if (strcmp(name, point) != 0 || --countdown != 0)
        return;
    if (strcmp(action, "kill") == 0) {
        printf("%ld 0\n", steps);
        fflush(stdout);
    }
    raise(strcmp(action, "kill") == 0 ? SIGKILL : SIGUSR1);
}

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): papitrace allows these calls
static void on_signal(int number)
{
    if (strcmp(action, "jump") == 0)
        siglongjmp(next_step, number);
    handled += papitrace_region_enter(handler) == PAPITRACE_OK;
    papitrace_region_leave(handler);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp)

static void *take_steps(void *last)
{
    sigsetjmp(next_step, 1);
    for (; steps < *(long *)last; steps++) {
        papitrace_region_enter(step);
        papitrace_region_enter(hidden);
        papitrace_parameter_int("unseen", steps);
        papitrace_region_leave(hidden);
        papitrace_parameter_int("step", steps);
        papitrace_region_leave(step);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    action = argv[1];
    point = argv[2];
    countdown = strtol(argv[3], NULL, 10);
    signal(SIGUSR1, on_signal);
    papitrace_set("EXCLUDE", "hidden");
    step = papitrace_region_define("step", NULL, 0);
    hidden = papitrace_region_define("hidden", NULL, 0);
    handler = papitrace_region_define("handler", NULL, 0);

    pthread_t thread;
    take_steps(&(long){STEPS});
    if (pthread_create(&thread, NULL, take_steps, &(long){2 * STEPS}) != 0 ||
        pthread_join(thread, NULL) != 0 || papitrace_finalize() != PAPITRACE_OK)
        return 1;
    printf("%ld %ld\n", steps, handled);
    return countdown > 0 ? 3 : 0; /* the point was never reached */
}
