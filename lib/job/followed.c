#include "job/followed.h"

#include "base/files.h"
#include "base/text.h"
#include "host/copies.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Their work is their children's. Some also need to be the only thread, to enter a namespace. */
static const char starters[] =
    "sh, ash, bash, dash, ksh, zsh, csh, tcsh, bsd-csh, fish, busybox, env, nice, nohup, setsid, "
    "stdbuf, time, timeout, xargs, make, taskset, numactl, chrt, hwloc-bind, likwid-pin, setarch, "
    "unshare, nsenter, bwrap, singularity, apptainer, ch-run, shifter, podman, gdb, valgrind, "
    "strace, perf, mpiexec, mpirun, orterun, prterun, prte, srun, aprun, jsrun, flux, papitrace";

/* A script gives the process its own name, so the interpreter's file is asked for. */
static bool only_starts_others(void)
{
    char path[PATH_MAX] = "";
    char starter[16];
    if (readlink("/proc/self/exe", path, sizeof path - 1) < 0)
        return false;
    char *name = basename(path);
    if (strncmp(name, "mpi", 3) == 0) /* as in mpiexec.hydra */
        name[strcspn(name, ".")] = '\0';
    for (const char *rest = starters; text_next_item(&rest, starter, sizeof starter);)
        if (strcmp(name, starter) == 0)
            return true;
    return false;
}

static atomic_bool has_looked;
static bool is_under_run;
static pid_t followed;

/* Another library's constructor may ask before ours has run. */
__attribute__((constructor(101))) static void look(void)
{
    if (has_looked)
        return;
    int saved_errno = errno;
    const char *run = getenv(RUN_VARIABLE);
    const char *preloaded = getenv("LD_PRELOAD");
    uint32_t pid = 0;
    is_under_run = run && name_number(run, "", &pid);
    if (is_under_run ? (pid_t)pid == getpid() && !only_starts_others()
                     : !preloaded || !strstr(preloaded, "libpapitrace"))
        followed = getpid();
    if (copy_in_program())
        followed = 0;
    has_looked = true;
    errno = saved_errno;
}

bool followed_is_under_run(void)
{
    look();
    return is_under_run;
}

bool followed_is_this_process(void)
{
    look();
    return followed == getpid();
}
