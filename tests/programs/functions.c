/* functions CASE [ARGUMENT...]: built with -finstrument-functions. */
#include <dlfcn.h>
#include <errno.h>
#include <papitrace.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNTRACED __attribute__((no_instrument_function))

static volatile long sink;
static sigjmp_buf landing;
static char **arguments;

static void leaf(void) /* the line of leaf */
{
    sink++;
}

APART void branch(void)
{
    leaf();
    leaf();
}

APART static void countdown(long depth)
{
    if (depth > 0)
        countdown(depth - 1);
    sink++;
}

static void plain(void)
{
    errno = EDOM;
    branch();
    countdown(2);
    printf("%d\n", errno == EDOM);
}

APART static void jumper(void)
{
    siglongjmp(landing, 1);
}

APART static void doomed(int depth)
{
    depth > 0 ? doomed(depth - 1) : jumper();
    sink++;
}

#ifndef ROOM
#define ROOM 3000
#endif

/* Its stack pointer is below that of every call that was jumped out of. */
APART static void roomy(void)
{
    volatile char room[ROOM];
    room[sink % 8] = 0;
    leaf();
}

APART static void jumps(void)
{
    for (volatile int round = 0; round < 3; round++)
        if (!sigsetjmp(landing, 0))
            doomed(1);
    roomy();
}

APART static void catcher(int depth)
{
    if (depth == 0)
        jumper();
    else if (depth != 2 || !sigsetjmp(landing, 0))
        catcher(depth - 1);
}

static void recursive_jump(void)
{
    catcher(3);
    leaf();
}

APART static void quit(void)
{
    leaf();
    arguments[0] ? raise(SIGKILL) : (exit(7), 0);
}

static void handler(int number)
{
    (void)number;
    leaf();
}

APART static void interrupted(void)
{
    raise(SIGUSR1);
    leaf();
}

static void *with_signal_stack(void *stack)
{
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = 1 << 18}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    interrupted();
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return NULL;
}

/* The main thread's stack lies above any other. */
static void signal_stack(void)
{
    char stack[1 << 18];
    pthread_t thread;
    pthread_create(&thread, NULL, with_signal_stack, stack);
    pthread_join(thread, NULL);
}

APART static void timer_start(void)
{
    papitrace_region_begin("timed");
}

APART static void timer_stop(void)
{
    papitrace_region_end("timed");
}

static void timers(void)
{
    timer_start();
    {
        PAPITRACE_SCOPE("scope");
        leaf();
    }
    timer_stop();
}

/* Only the text of a literal may be taken for granted. */
UNTRACED static void literals(void)
{
    static char changing[] = "a";
    for (int round = 0; round < 3; round++, changing[0]++) {
        const char *const names[] = {"literal", changing};
        for (size_t i = 0; i < 2; i++) {
            papitrace_region_begin(names[i]);
            papitrace_region_end(names[i]);
        }
    }
}

static void plugins(void)
{
    for (char **path = arguments; *path; path++) {
        void *library = dlopen(*path, RTLD_NOW);
        if (!library || chdir("/proc") != 0)
            exit(1);
        void (*entry)(void) = (void (*)(void))dlsym(library, "entry");
        entry();
        printf("%p\n", (void *)entry);
        const char *home = getenv("PLUGINS");
        if (!home || chdir(home) != 0 || dlclose(library) != 0)
            exit(1);
    }
}

static void *call_often(void *unused)
{
    for (long i = strtol(arguments[0], NULL, 10); i > 0; i--)
        countdown(1);
    return unused;
}

static void often(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, call_often, NULL);
    pthread_join(thread, NULL);
    call_often(NULL);
    branch();
    if (arguments[1])
        raise(SIGKILL);
}

static void *named(void *name)
{
    if (name)
        pthread_setname_np(pthread_self(), name);
    leaf();
    return NULL;
}

static void *waiting(void *ready)
{
    pthread_barrier_wait(ready);
    pause();
    return NULL;
}

static void names(void)
{
    static pthread_barrier_t ready;
    pthread_t thread;
    for (int i = 0; i < 2; i++) {
        pthread_create(&thread, NULL, named, i == 0 ? "reader" : NULL);
        pthread_join(thread, NULL);
    }
    pthread_barrier_init(&ready, NULL, 2);
    pthread_create(&thread, NULL, waiting, &ready);
    pthread_barrier_wait(&ready);
    pthread_setname_np(thread, "still running");
}

UNTRACED int main(int argc, char **argv)
{
#define CASE(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(plain),  CASE(jumps),   CASE(recursive_jump), CASE(quit),  CASE(signal_stack),
                 CASE(timers), CASE(plugins), CASE(often),          CASE(names), CASE(literals)};
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof cases[0]; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    return 0;
}
