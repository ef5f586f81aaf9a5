#include "base/process.h"

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The innermost launcher comes first: mpirun often runs inside a Slurm job. A launcher's size is
 * NULL when it exports none. Slurm's is the step's, as a batch script has a rank too. */
static const struct {
    const char *rank, *size;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    {"PALS_RANKID", NULL},
    {"PMIX_RANK", NULL},
};

static bool read_variable(const char *name, uint32_t *number)
{
    const char *value = getenv(name);
    return value && name_number(value, "", number);
}

/* Without a step's size, only srun's other marks tell a task from its batch script. */
static bool is_slurm_task(uint32_t rank, uint32_t *size)
{
    return (rank > 0 || !getenv("SLURM_JOB_NAME") || getenv("SLURM_STEP_ID")) &&
           read_variable("SLURM_NTASKS", size);
}

struct launch process_launch(void)
{
    for (size_t i = 0; i < COUNT_OF(launchers); i++) {
        uint32_t rank = 0;
        uint32_t size = 2;
        if (!read_variable(launchers[i].rank, &rank))
            continue;
        if (launchers[i].size && !read_variable(launchers[i].size, &size) &&
            !(text_starts_with(launchers[i].rank, "SLURM") && is_slurm_task(rank, &size)))
            size = rank + 1;
        return (struct launch){
            .several = size > 1, .rank = rank, .rank_variable = launchers[i].rank};
    }
    return (struct launch){0};
}

static bool started_with_variable(long pid, const char *name)
{
    char path[PATH_MAX];
    char assignment[64] = "";
    struct buffer environment = {.paged = true};

    /* With a zero byte before both, only a whole name matches. */
    text_format(assignment + 1, sizeof assignment - 1, "%s=", name);
    buffer_extend(&environment, 1);
    bool found = path_format(path, "/proc/%ld/environ", pid) && file_read_all(path, &environment) &&
                 memmem(environment.data, environment.size, assignment, strlen(name) + 2);
    buffer_release(&environment);
    return found;
}

enum {
    STATUS_PARENT = 4,
    STATUS_START_TIME = 22
};

/* A field of /proc/PID/stat, numbered as in proc(5); 0 if unknown. */
static long status_field(long pid, int wanted)
{
    char path[PATH_MAX];
    char status[1024];
    if (!path_format(path, "/proc/%ld/stat", pid) || !file_read_text(path, status, sizeof status))
        return 0;
    const char *field = strrchr(status, ')');
    for (int number = 2; field && number < wanted; number++)
        field = strchr(field + 1, ' ');
    return field ? strtol(field, NULL, 10) : 0;
}

/* The nearest ancestor that has no rank, which skips any wrapper script. */
static long launcher_pid(void)
{
    struct launch launch = process_launch();
    long launcher = launch.several ? getppid() : 0;
    while (launcher > 1 && started_with_variable(launcher, launch.rank_variable))
        launcher = status_field(launcher, STATUS_PARENT);
    return launcher;
}

uint64_t process_launch_key(void)
{
    const char *job = getenv("PMIX_NAMESPACE");
    const char *step = getenv("SLURM_STEP_ID");
    if (job)
        return hash_text(job);
    if (step && process_batch_job())
        return hash_mix(hash_text(process_batch_job()), hash_text(step));
    long launcher = launcher_pid();
    long started = status_field(launcher, STATUS_START_TIME);
    return hash_mix(hash_mix(0, (uint64_t)launcher),
                    (uint64_t)(started ? started : process_launch_time()));
}

time_t process_launch_time(void)
{
    long launcher = launcher_pid();
    long started = launcher > 1 ? status_field(launcher, STATUS_START_TIME) : 0;

    struct timespec now;
    struct timespec uptime;
    clock_gettime(CLOCK_REALTIME, &now);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    if (started == 0)
        return now.tv_sec;
    time_t booted = now.tv_sec - uptime.tv_sec - (now.tv_nsec < uptime.tv_nsec);
    return booted + started / sysconf(_SC_CLK_TCK);
}

const char *process_batch_job(void)
{
    static const char *const names[] = {"SLURM_JOB_ID", "SLURM_JOBID", "PBS_JOBID",
                                        "LSB_JOBID",    "FLUX_JOB_ID", "JOB_ID"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *job = getenv(names[i]);
        if (job && *job)
            return job;
    }
    return NULL;
}

const char *process_host(void)
{
    static struct utsname system;
    if (!system.nodename[0])
        uname(&system);
    return system.nodename;
}

const char *process_program(void)
{
    return program_invocation_short_name[0] ? program_invocation_short_name : "program";
}

uint64_t process_unique_number(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t number = hash_mix(hash_text(process_host()), (uint64_t)getpid());
    return hash_mix(hash_mix(number, (uint64_t)now.tv_sec), (uint64_t)now.tv_nsec);
}

uint64_t process_identity(long pid)
{
    char boot[64];
    char path[PATH_MAX];
    char mappings[16];
    file_read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    long started = status_field(pid, STATUS_START_TIME);

    /* A process that has ended but is not yet reaped has no memory left. */
    bool running = path_format(path, "/proc/%ld/statm", pid) &&
                   file_read_text(path, mappings, sizeof mappings) && mappings[0] != '0';
    return running ? hash_mix(hash_text(boot), (uint64_t)started) | 1 : 0;
}

bool process_is_constant(const void *address)
{
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    size_t count = getauxval(AT_PHNUM);
    for (size_t i = 1; i < count && segments[0].p_type == PT_PHDR; i++) {
        uintptr_t start = (uintptr_t)segments - segments[0].p_vaddr + segments[i].p_vaddr;
        if (segments[i].p_type == PT_LOAD && (uintptr_t)address - start < segments[i].p_filesz)
            return !(segments[i].p_flags & PF_W);
    }
    return false;
}
