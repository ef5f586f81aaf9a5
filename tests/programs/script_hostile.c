/* Commands for the things that make a tracer's life hard. */
#include "script.h"

#include <fcntl.h>
#include <papitrace.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int crash(char **arguments)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGSEGV, SIG_DFL);
    signal(SIGABRT, SIG_DFL);
    if (strcmp(arguments[0], "abort") == 0)
        abort();
    if (strcmp(arguments[0], "_exit") == 0)
        _exit(5);
    return raise(strcmp(arguments[0], "segfault") == 0 ? SIGSEGV : SIGKILL);
}

/* Closes every descriptor above the standard ones, and puts the file "mine" on all that were open.
 */
static int steal_descriptors(char **arguments)
{
    int reuse = strcmp(arguments[0], "reuse") == 0;
    int mine = reuse ? open("mine", O_WRONLY | O_CREAT, 0600) : -1;
    for (int fd = 3; fd < 2048; fd++)
        if (fd != mine && close(fd) == 0 && reuse)
            dup2(mine, fd);
    return 0;
}

/* Puts the named file in the place of standard error. */
static int redirect_errors(char **arguments)
{
    return dup2(open(arguments[0], O_WRONLY | O_CREAT, 0600), STDERR_FILENO) < 0;
}

/* Prints how many descriptors the program can open. */
static int count_free_descriptors(char **arguments)
{
    (void)arguments;
    static int fds[4096];
    int count = 0;
    while (count < 4096 && (fds[count] = dup(0)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(fds[i]);
    return count;
}

static int count_mappings(char **arguments)
{
    (void)arguments;
    int count = 0;
    FILE *mappings = fopen("/proc/self/maps", "r");
    for (int letter; (letter = fgetc(mappings)) != EOF;)
        count += letter == '\n';
    fclose(mappings);
    return count;
}

static volatile sig_atomic_t handled, refused;

static void mark_region_in_handler(int number)
{
    (void)number;
    int result = papitrace_region_begin("handler"); // NOLINT(*-signal-handler,cert-sig30-c)
    papitrace_region_end("handler");                // NOLINT(*-signal-handler,cert-sig30-c)
    handled += result == PAPITRACE_OK;
    refused += result == PAPITRACE_ERROR_BUSY;
}

/* under_signals COUNT { ... }: repeats the block until that many signals were recorded, and as many
 * refused. Prints the rounds and both counts. A signal is sent only once the last was handled, so
 * the block gets its turn on a machine of any speed. */
static int under_signals(char **arguments)
{
    long rounds = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = mark_region_in_handler}, NULL);
    for (int sent = 0; handled < number(arguments[0]) || refused < number(arguments[0]); rounds++) {
        if (sent == handled + refused)
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 50 + sent++}, NULL);
        run_block(arguments + 1);
    }
    signal(SIGALRM, SIG_IGN);
    printf("%ld %d %d\n", rounds, (int)handled, (int)refused);
    return 0;
}

/* Prints the signal state, so that it can be compared. */
static int show_signals(char **arguments)
{
    (void)arguments;
    sigset_t mask;
    sigset_t pending;
    sigprocmask(SIG_SETMASK, NULL, &mask);
    sigpending(&pending);
    for (int number = 1; number < 32; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%d", (action.sa_handler != SIG_DFL) + 2 * sigismember(&mask, number) +
                         4 * sigismember(&pending, number));
    }
    return puts("") < 0;
}

static char **exit_block, **destructor_block;

static void run_exit_block(void)
{
    run_block(exit_block);
}

static int at_exit(char **block)
{
    exit_block = block;
    return atexit(run_exit_block);
}

__attribute__((destructor)) static void run_destructor_block(void)
{
    if (destructor_block)
        run_block(destructor_block);
}

static int in_destructor(char **block)
{
    destructor_block = block;
    return 0;
}

static void run_last_block(int status, void *block)
{
    (void)status;
    run_block(block);
}

/* Within a destructor, this runs the block after the destructors of all libraries. */
static int last_of_all(char **block)
{
    return on_exit(run_last_block, block);
}

static void run_key_block(void *block)
{
    run_block(block);
}

static int at_thread_exit(char **block)
{
    pthread_key_t key;
    return pthread_key_create(&key, run_key_block) || pthread_setspecific(key, block);
}

static void *run_cancelled(void *block)
{
    pthread_cancel(pthread_self());
    run_block(block);
    pthread_testcancel();
    return NULL;
}

/* The block runs with a cancellation pending, which must not take effect inside papitrace. */
static int cancelled(char **block)
{
    pthread_t thread;
    void *result = NULL;
    pthread_create(&thread, NULL, run_cancelled, block);
    pthread_join(thread, &result);
    return result != PTHREAD_CANCELED;
}

static void *run_plainly(void *block)
{
    run_block(block);
    return NULL;
}

/* small_thread KIB { ... } */
static int small_thread(char **arguments)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)number(arguments[0]) * 1024);
    return pthread_create(&thread, &attributes, run_plainly, arguments + 1) ||
           pthread_join(thread, NULL);
}

/* A fork that runs no atfork handlers. */
static int raw_fork(char **block)
{
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (child == 0) {
        run_block(block);
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static int end_thread(char **arguments)
{
    (void)arguments;
    pthread_exit(NULL);
}

/* write_file NAME KIB: the program's own output. */
static int write_file(char **arguments)
{
    static const char kibibyte[1024];
    FILE *file = fopen(arguments[0], "w");
    for (long left = number(arguments[1]); file && left > 0; left--)
        fwrite(kibibyte, 1, sizeof kibibyte, file);
    return !file || ferror(file) || fclose(file);
}

/* The C library has every thread do this, through a signal of its own. */
static int set_user(char **arguments)
{
    (void)arguments;
    return setuid(getuid());
}

const struct command hostile_commands[] = {
    {"crash", 1, 0, crash},
    {"redirect_errors", 1, 0, redirect_errors},
    {"steal_descriptors", 1, 0, steal_descriptors},
    {"free_descriptors", 0, 0, count_free_descriptors},
    {"mappings", 0, 0, count_mappings},
    {"under_signals", 1, 1, under_signals},
    {"show_signals", 0, 0, show_signals},
    {"atexit", 0, 1, at_exit},
    {"destructor", 0, 1, in_destructor},
    {"on_exit", 0, 1, last_of_all},
    {"at_thread_exit", 0, 1, at_thread_exit},
    {"cancelled", 0, 1, cancelled},
    {"small_thread", 1, 1, small_thread},
    {"raw_fork", 0, 1, raw_fork},
    {"end_thread", 0, 0, end_thread},
    {"setuid", 0, 0, set_user},
    {"write_file", 2, 0, write_file},
    {0},
};
