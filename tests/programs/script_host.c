/* Commands for what a host program may do around papitrace. */
#include "script.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void *run_thread(void *block)
{
    run_block(block);
    return NULL;
}

static pthread_t started[1024];
static size_t started_count;

static int spawn(char **block)
{
    return pthread_create(&started[started_count++], NULL, run_thread, block);
}

static int join(char **arguments)
{
    (void)arguments;
    while (started_count > 0)
        pthread_join(started[--started_count], NULL);
    return 0;
}

static int thread(char **block)
{
    pthread_t one;
    return pthread_create(&one, NULL, run_thread, block) || pthread_join(one, NULL);
}

static int repeat(char **arguments)
{
    for (long left = number(arguments[0]); left > 0; left--)
        run_block(arguments + 1);
    return 0;
}

static int in_child(char **block)
{
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        run_block(block);
        exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static int sleep_ms(char **arguments)
{
    usleep((useconds_t)number(arguments[0]) * 1000);
    return 0;
}

static long cpu_time_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* spin MILLISECONDS: of this thread's CPU time. */
static int spin(char **arguments)
{
    for (long start = cpu_time_ms(); cpu_time_ms() - start <= number(arguments[0]);)
        continue;
    return 0;
}

static int move_to_cpu(char **arguments)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)number(arguments[0]), &one);
    return sched_setaffinity(0, sizeof one, &one);
}

static long reads_so_far(void)
{
    char text[512] = "";
    FILE *accounts = fopen("/proc/thread-self/io", "r");
    text[fread(text, 1, sizeof text - 1, accounts)] = '\0';
    fclose(accounts);
    return number(strstr(text, "syscr:") + strlen("syscr:"));
}

/* Prints how many system calls of the read family the block has made. */
static int count_reads(char **block)
{
    long before = reads_so_far();
    run_block(block);
    return printf("%ld\n", reads_so_far() - before) < 0;
}

static int set_variable(char **arguments)
{
    return setenv(arguments[0], arguments[1], 1);
}

static int change_directory(char **arguments)
{
    return chdir(arguments[0]);
}

static int exit_with(char **arguments)
{
    exit((int)number(arguments[0]));
}

static int raise_signal(char **arguments)
{
    return raise((int)number(arguments[0]));
}

static int say(char **arguments)
{
    puts(arguments[0]);
    return fflush(stdout);
}

static int wait_for_file(char **arguments)
{
    while (access(arguments[0], F_OK) != 0)
        usleep(2000);
    return 0;
}

/* Does what a container's default profile does. */
static int refuse_perf(char **arguments)
{
    (void)arguments;
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof filter[0], filter};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

/* exec PROGRAM ARGUMENT...: takes the rest of the script. */
static int execute(char **arguments)
{
    return execvp(arguments[0], arguments);
}

static int shell(char **arguments)
{
    return system(arguments[0]); // NOLINT(cert-env33-c)
}

static int is_loaded(char **arguments)
{
    char line[4096];
    int found = 0;
    FILE *mappings = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, mappings))
        found |= strstr(line, arguments[0]) != NULL;
    fclose(mappings);
    return found;
}

const struct command host_commands[] = {
    {"spawn", 0, 1, spawn},
    {"join", 0, 0, join},
    {"thread", 0, 1, thread},
    {"repeat", 1, 1, repeat},
    {"fork", 0, 1, in_child},
    {"sleep", 1, 0, sleep_ms},
    {"spin", 1, 0, spin},
    {"cpu", 1, 0, move_to_cpu},
    {"reads", 0, 1, count_reads},
    {"setenv", 2, 0, set_variable},
    {"chdir", 1, 0, change_directory},
    {"exit", 1, 0, exit_with},
    {"raise", 1, 0, raise_signal},
    {"say", 1, 0, say},
    {"refuse_perf", 0, 0, refuse_perf},
    {"exec", 1, 0, execute},
    {"shell", 1, 0, shell},
    {"is_loaded", 1, 0, is_loaded},
    {"await", 1, 0, wait_for_file},
    {0},
};
