/* Programs whose own locks, or their C library's, could meet papitrace's. */
#include <dlfcn.h>
#include <malloc.h>
#include <papitrace.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void pair(const char *name)
{
    papitrace_region_begin(name);
    papitrace_region_end(name);
}

static pthread_mutex_t own_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool forking;

static void lock(void)
{
    forking = 1;
    pthread_mutex_lock(&own_lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&own_lock);
}

/* The lock comes from the main thread, so that the fork is sure to wait for it. */
static void *record_under_lock(void *unused)
{
    while (!forking)
        usleep(1000);
    pair("locked");
    unlock();
    return unused;
}

static void fork_with_own_handlers(void)
{
    pthread_t thread;
    pthread_atfork(lock, unlock, unlock);
    pair("first");
    pthread_mutex_lock(&own_lock);
    pthread_create(&thread, NULL, record_under_lock, NULL);
    if (fork() == 0)
        _exit(0);
    wait(NULL);
    pthread_join(thread, NULL);
}

/* This thread must not sleep before it records, as the plugin takes that for being stuck. */
static void *record_while_loading(void *unused)
{
    while (access("loading", F_OK) != 0)
        sched_yield();
    pair("worker");
    return unused;
}

static void load_plugin(const char *path)
{
    pthread_t thread;
    pthread_create(&thread, NULL, record_while_loading, NULL);
    if (!dlopen(path, RTLD_NOW))
        puts(dlerror());
    pthread_join(thread, NULL);
}

static void end_program(int number)
{
    exit(number); // NOLINT(*-signal-handler,cert-sig30-c)
}

static ssize_t raise_on_write(void *cookie, const char *data, size_t size)
{
    (void)cookie, (void)data;
    static int calls;
    if (calls++ == 1)
        raise(SIGTERM);
    return (ssize_t)size;
}

static void *idle(void *unused)
{
    return unused;
}

/* malloc_stats writes its second line while it holds malloc's lock, which needs a second thread. */
static void exit_from_handler(int inside_malloc)
{
    pthread_t thread;
    pthread_create(&thread, NULL, idle, NULL);
    pthread_join(thread, NULL);
    (getenv("STRICT_ISO_C") ? sysv_signal : signal)(SIGTERM, end_program);
    papitrace_region_begin("work");
    if (!inside_malloc)
        raise(SIGTERM);
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = raise_on_write});
    setvbuf(stderr, NULL, _IONBF, 0);
    malloc_stats();
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "fork") == 0)
        fork_with_own_handlers();
    if (strcmp(argv[1], "exit") == 0)
        exit_from_handler(argc > 2);
    if (strcmp(argv[1], "load_later") == 0)
        pair("first");
    if (strncmp(argv[1], "load", 4) == 0)
        load_plugin(argv[2]);
    return 0;
}
